"""Hidden worlds: whole histories that fit what one seat has seen. `frog_agents.belief` builds on this.

`listing` follows many at once, step by step and with weights. `resampling` draws a single one.
"""

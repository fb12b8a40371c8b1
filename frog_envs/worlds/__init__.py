"""Hidden worlds: whole histories that fit what one seat has seen. `frog_agents.belief` builds on this."""

"""What the hidden part of a position may be, given what a seat knows.

From one observation, `recalling` deals it with a game's own code. From a seat's whole history, `tracking`
works it out for any game, weighing the others' moves by a `model` of them; `states` makes states of that.
"""

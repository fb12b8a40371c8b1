"""What the hidden part of a position may be, given what a seat knows."""

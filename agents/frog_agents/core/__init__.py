"""What an agent is, how it is asked for moves, and what a game may give to agents."""

"""Plays the games: the actor and its rollouts, and the pool of opponents."""

"""Plays the games: the actor and its rollouts, the pool of opponents, and the moves' advantages."""

"""Agents' knowledge of Flip Over Frog."""

"""Flip Over Frog, by Okabenius."""

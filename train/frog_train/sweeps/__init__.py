"""Sweeps: a grid of settings times seeds, each trained, evaluated and ranked."""

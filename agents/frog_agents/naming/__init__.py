"""Turns a name, a path or an object into an agent."""

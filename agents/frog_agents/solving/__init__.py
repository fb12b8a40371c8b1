"""A small game's whole tree: walking it, best responses on it, and equilibria."""

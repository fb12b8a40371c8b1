"""Agents' knowledge of Mosquito Race."""

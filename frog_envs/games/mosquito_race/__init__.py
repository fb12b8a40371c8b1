"""Mosquito Race, by Antoine Rabreau."""

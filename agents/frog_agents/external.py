"""Agents that users trained or wrote elsewhere."""

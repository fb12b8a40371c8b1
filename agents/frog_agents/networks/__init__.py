"""Networks, their files, and the agents that they make."""

"""The table where people play: the terminal and the browser."""

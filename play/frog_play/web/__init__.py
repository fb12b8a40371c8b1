"""The games in a browser, served to this machine only."""

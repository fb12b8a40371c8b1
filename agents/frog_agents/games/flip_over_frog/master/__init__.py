"""The agent `master`: docs/master.md has the method."""

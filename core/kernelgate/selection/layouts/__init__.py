"""For each suite type, which files are tests and which are test config."""

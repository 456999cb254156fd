"""Find, check and pin devices."""

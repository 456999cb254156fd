"""One adapter for each suite type."""

"""Code that runs inside pytest."""

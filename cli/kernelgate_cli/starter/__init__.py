"""A first config, from what a repository holds."""

"""What differs between suite types: a test's identity, its definition, and the config files."""

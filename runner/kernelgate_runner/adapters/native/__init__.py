"""Watching what native programs execute and read, for a record."""

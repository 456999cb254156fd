"""Watching what Python tests execute and read. It is copied into the project's environment, like the worker."""

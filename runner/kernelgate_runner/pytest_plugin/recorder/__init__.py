"""Watching what Python tests execute and read. Like the worker, it runs in the project's environment."""

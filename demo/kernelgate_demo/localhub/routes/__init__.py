"""The API, one module per family of routes."""

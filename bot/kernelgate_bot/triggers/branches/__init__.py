"""Watched branches: their runs, the tracing of their failures, and what is said of those."""

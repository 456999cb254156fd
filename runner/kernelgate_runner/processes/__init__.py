"""Start and stop child processes and tasks."""

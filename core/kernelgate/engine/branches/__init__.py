"""What to run on a watched branch, and how a failure there is traced to its cause."""

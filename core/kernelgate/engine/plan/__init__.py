"""From a change to the jobs that test it."""

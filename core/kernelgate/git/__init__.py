"""Read repositories through the git command."""

"""Running jobs on GitHub Actions runners."""

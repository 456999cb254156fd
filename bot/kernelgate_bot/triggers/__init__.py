"""What starts and drives runs: pull requests, merge groups and schedules."""

"""From the reports of jobs to a verdict."""

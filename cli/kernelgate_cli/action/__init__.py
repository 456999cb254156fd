"""What `action.yml` runs in a job of GitHub Actions."""

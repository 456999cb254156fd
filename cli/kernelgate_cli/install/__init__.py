"""Register the App, and check an installed bot or runner."""

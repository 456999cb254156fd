"""Registering the App, and checking an installed bot or runner."""

"""Receive webhooks and turn them into tasks."""

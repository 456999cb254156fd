"""Gating a commit: its plan, its jobs, and the check, comment and labels that report on it."""

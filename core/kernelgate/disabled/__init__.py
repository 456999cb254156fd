"""Disabled tests: their markers, their blockers and what probes prove."""

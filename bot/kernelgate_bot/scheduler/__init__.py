"""The job queue, and the API through which runners take from it."""

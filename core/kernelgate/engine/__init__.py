"""All policy: what a run tests, which jobs come next, and its verdict."""

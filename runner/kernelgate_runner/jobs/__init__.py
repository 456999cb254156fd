"""Execute each kind of job."""

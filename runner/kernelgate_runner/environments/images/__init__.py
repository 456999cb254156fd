"""Running a suite's steps in an OCI image."""

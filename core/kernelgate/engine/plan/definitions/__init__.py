"""Compare the test definitions of the merge base and the head, with one module for each language."""

"""Readers for the test cases inside a binary, one for each C++ test framework."""

"""The agent that runs tests on a machine with devices."""

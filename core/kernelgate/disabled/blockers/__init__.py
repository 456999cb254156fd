"""What a disabled test waits for, and whether the wait is over."""

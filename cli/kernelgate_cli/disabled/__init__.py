"""What the `disabled` and `probe` commands gather and print."""

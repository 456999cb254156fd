"""Narrowing a selection with a record of what each test executed, read and launched."""

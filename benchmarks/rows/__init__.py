"""One module a row. Each has `async def measure(scratch) -> list[Figure]`."""

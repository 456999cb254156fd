"""A program's output, kept within a bound."""

import asyncio

from kernelgate import limits


class Transcript:
    """Keeps all of the output or, when there is too much, `kept` bytes of its start and of its end."""

    def __init__(self, kept: int = limits.MIB) -> None:
        self._kept = kept
        self._output = bytearray()

    def add(self, chunk: bytes) -> None:
        self._output += chunk
        if len(self._output) > 4 * self._kept:
            del self._output[self._kept : -self._kept - 1]

    async def follow(self, stream: asyncio.StreamReader | None) -> None:
        while stream and (chunk := await stream.read(1 << 18)):
            self.add(chunk)

    def take(self) -> str:
        """Return the output since the last call."""
        output, self._output = self._output, bytearray()
        if len(output) > 2 * self._kept:
            output[self._kept : -self._kept] = b"\n[...]\n"
        return output.decode(errors="replace")

"""Reading what `ctest --verbose` prints, as it comes.

CTest's reports cut a test's output, keep only the last of its tries, and are not written when it is stopped.
"""

import re
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from kernelgate import limits
from kernelgate.ansi import strip_ansi
from kernelgate_runner.processes.transcript import Transcript

_KEPT_BYTES = 32 * limits.MIB
_OUTPUT = re.compile(rb"(\d{1,9}): ")
_LAST_OF_HEADING = b"Test timeout computed to be: "
_START = re.compile(r" *Start +(\d{1,9}): ")
_END = re.compile(r"(?: *\d+/\d+)? +Test +#(\d{1,9}): \d+ \.*(.*?)(?: +(\d+\.\d+) sec)?")


@dataclass
class Attempt:
    """One process that CTest ran for a test. With `--repeat`, a test can have several."""

    ending: str = ""
    """CTest's words for how it ended, such as `***Timeout`. Empty if it has not ended."""
    seconds: float = 0
    output: str = ""
    """What it printed or, if it could not start, CTest's reason."""
    exit_code: int | None = None
    """Known only when CTest's last try of the test failed without a signal."""


@dataclass
class _Running:
    output: Transcript = field(default_factory=lambda: Transcript(_KEPT_BYTES))
    has_started: bool = False
    last_progress: float | None = None


class Console:
    """Collects each test's attempts, by its place in the batch."""

    def __init__(self, progress: Mapping[int, re.Pattern[bytes]]) -> None:
        """`progress` matches, for the tests that are watched, a line that says a case starts or ends."""
        self.attempts: dict[int, list[Attempt]] = defaultdict(list)
        self.log = Transcript()
        """CTest's own lines."""
        self._progress = progress
        self._running: dict[int, _Running] = {}
        self._partial = bytearray()
        self._remarks: list[str] = []

    def feed(self, chunk: bytes) -> None:
        self._partial += chunk
        if b"\n" in chunk or len(self._partial) > _KEPT_BYTES:
            whole, _, rest = self._partial.rpartition(b"\n")
            whole, self._partial = (whole, rest) if b"\n" in chunk else (rest, bytearray())
            for line in bytes(whole).split(b"\n"):
                if (prefix := _OUTPUT.match(line)) and int(prefix[1]) - 1 in self._running:
                    self._read_output(int(prefix[1]) - 1, line[prefix.end() :])
                else:
                    self.log.add(line + b"\n")
                    self._read_own(strip_ansi(line.decode(errors="replace")))

    def slowest(self) -> tuple[float, int] | None:
        """Return the time of the oldest last progress among the running tests, and that test."""
        times = [(test.last_progress, n) for n, test in self._running.items() if test.last_progress]
        return min(times, default=None)

    def end(self, number: int, ending: str, seconds: float) -> None:
        test = self._running.pop(number, _Running())
        output = strip_ansi(test.output.take()) if test.has_started else "\n".join(self._remarks)
        self.attempts[number].append(Attempt(ending, seconds, output))

    def _read_output(self, number: int, line: bytes) -> None:
        test = self._running[number]
        if not test.has_started:
            test.has_started = line.startswith(_LAST_OF_HEADING)
            return
        test.output.add(line + b"\n")
        if number in self._progress and self._progress[number].search(line):
            test.last_progress = time.monotonic()

    def _read_own(self, line: str) -> None:
        if start := _START.match(line):
            self._running[int(start[1]) - 1], self._remarks = _Running(), []
        elif end := _END.fullmatch(line):
            self.end(int(end[1]) - 1, end[2].strip(), float(end[3] or 0))
        elif line.strip():
            self._remarks.append(line)

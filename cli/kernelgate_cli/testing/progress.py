"""Show a job's progress on standard error: a bar on a terminal, and lines in a log."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass

from kernelgate.model.jobs import Job
from kernelgate.model.results import Report, TestReport
from kernelgate_cli.terminal import one_line

LINE_SECONDS = 15.0

Show = Callable[[Report], None]


@dataclass
class _Progress:
    total: int | None = None
    done: int = 0
    failures: int = 0
    stage: str = "building and listing"

    def add(self, piece: Report) -> None:
        if not isinstance(piece, TestReport):
            return
        self.failures += sum(result.status.is_failure for result in piece.results)
        self.done += len(piece.results)
        if piece.planned:
            self.total, self.stage = (self.total or 0) + len(piece.planned), ""
        elif piece.results:
            self.stage = ""
        elif piece.reruns:
            self.stage = "running again"
        elif piece.compared or piece.base_results:
            self.stage = "comparing with the merge base"

    @property
    def remark(self) -> str:
        return ", ".join(filter(None, (f"{self.failures:,} failed" if self.failures else "", self.stage)))


def show_progress(job: Job, *, quiet: bool) -> AbstractContextManager[Show]:
    """Return a context that shows a job's progress, given each piece of its report."""
    if quiet:
        return nullcontext(lambda piece: None)
    title, runs = one_line(" ".join(job.spec.cell)), not getattr(job.spec, "list_only", False)
    return (_bar if sys.stderr.isatty() else _lines)(title, runs)


@contextmanager
def _lines(title: str, runs: bool) -> Iterator[Show]:
    """Print a line when the job starts, has listed its tests and ends, and at intervals in between."""
    progress, started, ended = _Progress(), time.monotonic(), threading.Event()

    def say() -> None:
        counts = ""
        if progress.total is not None:
            counts = f"{progress.done:,} of {progress.total:,} done" if runs else f"{progress.total:,} listed"
        words = ", ".join(filter(None, (counts, progress.remark)))
        with suppress(OSError):  # A closed log must not cost the verdict.
            print(f"[{time.monotonic() - started:4.0f} s] {title}: {words}", file=sys.stderr, flush=True)

    def tick() -> None:
        while not ended.wait(LINE_SECONDS):
            say()

    def show(piece: Report) -> None:
        total = progress.total
        progress.add(piece)
        if progress.total != total:
            progress.stage = progress.stage if runs else "now the merge base"
            say()

    say()
    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield show
    finally:
        ended.set()
        ticker.join()
    progress.stage = "ended"
    say()


@contextmanager
def _bar(title: str, runs: bool) -> Iterator[Show]:
    from rich import progress as rich  # Slow to import, and of no use in a pipe.
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        *((rich.BarColumn(), rich.MofNCompleteColumn()) if runs else ()),
        rich.TimeElapsedColumn(),
        rich.TextColumn("{task.fields[remark]}", markup=False),
    )
    progress = _Progress()
    with rich.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=None, remark=progress.remark)

        def show(piece: Report) -> None:
            progress.add(piece)
            bar.update(task, total=progress.total, completed=progress.done, remark=progress.remark)

        yield show

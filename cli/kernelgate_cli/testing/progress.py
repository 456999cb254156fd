"""A progress bar for one job."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from kernelgate.model.jobs import Job
from kernelgate.model.results import Report, TestReport
from kernelgate_cli.terminal import one_line


@contextmanager
def progress_bar(job: Job, *, quiet: bool) -> Iterator[Callable[[Report], None]]:
    if quiet or not sys.stderr.isatty():
        yield lambda piece: None
        return
    from rich import progress  # Slow to import, and of no use in a pipe.
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.fields[stage]}", markup=False),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(one_line(" ".join(job.spec.cell)), total=None, stage="building and listing")
        failures = 0

        def show(piece: Report) -> None:
            nonlocal failures
            if not isinstance(piece, TestReport):
                return
            failures += sum(result.status.is_failure for result in piece.results)
            if piece.planned:
                bar.update(task, total=len(piece.planned), stage="")
            elif piece.results:
                bar.update(task, advance=len(piece.results), stage=f"{failures} failed" if failures else "")
            elif piece.reruns:
                bar.update(task, stage="running again")
            elif piece.compared or piece.base_results:
                bar.update(task, stage="comparing with the merge base")

        yield show

"""GitHub writes for one push. Pacing is off and the bot catches up after every job, so none are merged."""

import re
from pathlib import Path

from benchmarks.deployment import local_github
from benchmarks.figures import Figure
from kernelgate.model.protocol import Ending
from tests.support.bench import CONFIG, FAILING, FILES, PASSING, open_bench

_JOBS = 8
_VARIANTS = ", ".join(f"v{n}: {{env: {{MODE: '{n}'}}}}" for n in range(_JOBS))
_SUITE = f"suites:\n  unit: {{type: pytest, root: tests, devices: [cpu], variants: {{{_VARIANTS}}}}}\n"
_NEW_FAILURE = FAILING.model_copy(update={"reruns": FAILING.results[:1], "base_results": PASSING.results})
_PUSHES = {
    "opening": ([PASSING] * _JOBS, "success"),
    "breaking a test": ([PASSING, _NEW_FAILURE] * (_JOBS // 2), "failure"),
    "repairing it": ([PASSING] * _JOBS, "success"),
}


def _is_for_the_push(write) -> bool:
    return not re.fullmatch(r"/repos/[^/]+/[^/]+/labels", write.path)


async def measure(scratch: Path) -> list[Figure]:
    counts = {}
    async with local_github(scratch) as hub, open_bench(hub, scratch, {**FILES, CONFIG: _SUITE}) as bench:
        wire, number = await bench.wire(), None
        for name, (reports, conclusion) in _PUSHES.items():
            before = len(bench.project.app_writes())
            await bench.maintainer.push("change", bench.edit())
            number = number or await bench.maintainer.open_pull("change")
            for report in reports:
                await bench.settle()
                assert await wire.send(await wire.lease(), report, Ending.DONE) == 204
            assert (await bench.verdict(number)).conclusion == conclusion
            counts[name] = sum(map(_is_for_the_push, bench.project.app_writes()[before:]))
        defined = sum(not _is_for_the_push(write) for write in bench.project.app_writes())
    measured = ", ".join(f"{count} {name}" for name, count in counts.items())
    measured += f"; once in a repository, {defined} more to define labels"
    work = f"GitHub writes for one push, start to verdict, {_JOBS} jobs"
    return [Figure(work, measured, "", "at most 6", max(counts.values()) <= 6)]

"""The size of a record of 100,000 tests, and the time that selecting from it takes."""

import gzip
import time
from pathlib import Path
from random import Random

from benchmarks.figures import Figure
from kernelgate.config.models import Suite
from kernelgate.model.record_keys import suite_key
from kernelgate.model.recording import FORMAT, RecordedTest, Recording, Unit, UnitKind, set_of
from kernelgate.selection.find import find_affected
from tests.support.repos import Repo

_FILES, _CASES, _FUNCTIONS = 500, 200, 20
_SUITE = Suite.model_validate({"type": "pytest", "root": "t", "sources": ["/pkg/", "/t/"]})


def _module(value: int) -> str:
    return "".join(f"def f{number}(): return {value if number == 0 else 0}\n" for number in range(_FUNCTIONS))


def _recording(commit: str) -> Recording:
    """Each function is executed by a random half of one file's tests, and the first module's by all."""
    random = Random(0)
    tests = [
        RecordedTest(
            f"t/test_{file}.py::test_op[{case}]", f"t/test_{file}.py", "passed", random.randrange(999) / 1000
        )
        for file in range(_FILES)
        for case in range(_CASES)
    ]
    uses = {
        Unit(UnitKind.FUNCTION, f"pkg/m{file}.py", f"f{number}"): (
            set_of(random.sample(range(_CASES), _CASES // 2)) << file * _CASES
            if file
            else (1 << len(tests)) - 1
        )
        for file in range(_FILES)
        for number in range(_FUNCTIONS)
    }
    return Recording(
        format=FORMAT,
        commit=commit,
        cell=("s", "any", "default"),
        suite=suite_key(_SUITE),
        device="",
        languages=("python",),
        tests=tuple(tests),
        outside=tuple(Unit(UnitKind.FUNCTION, f"pkg/m{file}.py", "<module>") for file in range(_FILES)),
    ).with_uses(uses)


async def measure(scratch: Path) -> list[Figure]:
    repo = Repo(scratch)
    files = {f"pkg/m{file}.py": _module(0) for file in range(_FILES)}
    files |= {f"t/test_{file}.py": "import pkg\n" for file in range(_FILES)}
    files["pkg/__init__.py"] = "".join(f"from . import m{file}\n" for file in range(_FILES))
    stored = gzip.compress(_recording(repo.commit(files)).model_dump_json().encode(), compresslevel=6)
    repo.commit({"pkg/m7.py": _module(1)})

    started = time.perf_counter()
    recording = Recording.model_validate_json(gzip.decompress(stored))
    (narrowed,) = find_affected(repo.change(), {"s": _SUITE}, {"s": _SUITE}, [recording]).suites["s"].narrowed
    seconds = time.perf_counter() - started
    assert len(narrowed.tests) == _CASES // 2
    return [
        Figure(
            f"Selecting from a record: {len(recording.tests):,} tests, {_FILES * _FUNCTIONS:,} functions",
            f"{seconds:.2f} s, from {len(stored) / 1e6:.1f} MB",
            "",
            "under 2 s",
            seconds < 2,
        )
    ]

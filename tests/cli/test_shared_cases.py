"""The changes in the reference data, each judged by the script that comes with them."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.needs import SHARED, shared_folder

KINDS = ("verdicts", "green", "devices", "recorded")
CASES = sorted(path.relative_to(SHARED) for kind in KINDS for path in SHARED.glob(f"cases/{kind}/*.toml"))
CASES = [pytest.param(c, marks=[pytest.mark.slow] if c.parent.name == "recorded" else []) for c in CASES]


@pytest.mark.parametrize("case", CASES or [Path("cases")], ids=lambda path: path.stem)
def test_a_shared_case_gets_its_right_verdict(case):
    shared = shared_folder()

    done = subprocess.run(
        [sys.executable, shared / "cases/try", shared / case], capture_output=True, text=True
    )

    assert done.returncode == 0, done.stdout + done.stderr

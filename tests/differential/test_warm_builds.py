"""A warm build gives the verdict of a clean one."""

import os
import re

import pytest

from kernelgate.model.files import CacheScope
from kernelgate_runner.environments.workdir import open_work_dir
from tests.differential.warm import CHANGES, PLAIN, clean_outcomes, warm_outcomes
from tests.support.needs import need_program

GENERATORS = ("Ninja", "Unix Makefiles")


def pull(number):
    return CacheScope(own=f"change {number}", branch="branch main")


@pytest.mark.parametrize(
    "generator",
    [pytest.param(each, marks=[] if each == "Ninja" else [pytest.mark.slow]) for each in GENERATORS],
)
async def test_no_change_is_hidden_by_the_build_before(tmp_path, generator):
    """The generators take turns at the changes. With EVERY_CHANGE set, each takes all."""
    for name in ("bwrap", "cmake", "ninja", "make", "ccache"):
        need_program(name)
    names = list(CHANGES)
    names = names if os.environ.get("EVERY_CHANGE") else names[GENERATORS.index(generator) :: 2]
    async with open_work_dir(tmp_path / "work") as work:
        base = None
        for number, name in enumerate(names):
            added, change = CHANGES[name]
            if base != (base := PLAIN | added):
                outcomes, _ = await warm_outcomes(tmp_path, work, base, generator)
                assert set(outcomes.values()) == {"Passed"}, name
            warm, _ = await warm_outcomes(tmp_path, work, base | change, generator, pull(number))
            assert warm == clean_outcomes(tmp_path, base | change, generator) != outcomes, name

        await warm_outcomes(tmp_path, work, PLAIN, generator)
        harmless = PLAIN | {"parts/part.c": "int part(void) { return 1 - 1; }\n"}
        warm, log = await warm_outcomes(tmp_path, work, harmless, generator, pull("last"))
        assert warm == {"main": "Passed", "tool": "Passed"}
        assert re.findall(r"(?:Building|Linking) C \w+ \S*?([\w.]+)\n", log) == ["part.c.o", "main"]

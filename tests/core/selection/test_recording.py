"""Records as values, and the config's say in selection."""

from random import Random

import pytest

from kernelgate.config.models import Suite
from kernelgate.model.recording import (
    FORMAT,
    RecordedTest,
    Recording,
    Unit,
    UnitKind,
    members,
    merge_shards,
    set_of,
)
from kernelgate.selection.find import find_affected

UNITS = [Unit(UnitKind.FUNCTION, "m.py", f"f{number}") for number in range(6)]


def recording_of(used, **fields):
    tests = tuple(RecordedTest(test, "t.py", "passed", 0) for test in used)
    fields = {"format": FORMAT, "cell": ("s", "any", "default"), "suite": "", "device": "a"} | fields
    uses = {unit: set_of(n for n, test in enumerate(used) if unit in used[test]) for unit in UNITS}
    return Recording(tests=tests, **fields).with_uses(uses)


@pytest.mark.parametrize("seed", range(5))
def test_merged_shards_name_each_units_tests_after_being_stored(seed):
    random = Random(seed)
    shards = [{f"{s}-{n}": random.sample(UNITS, 2) for n in range(random.randrange(40))} for s in range(3)]
    merged = Recording.model_validate_json(merge_shards([*map(recording_of, shards)]).model_dump_json())
    for unit in UNITS:
        found = [merged.tests[index].id for index in members(merged.tests_of(unit))]
        assert found == [test for shard in shards for test in shard if unit in shard[test]]


def test_shards_from_different_drivers_do_not_merge():
    with pytest.raises(ValueError, match="different"):
        merge_shards([recording_of({"a": UNITS}), recording_of({"b": UNITS}, device="b")])


PACKAGE = {
    "pkg/__init__.py": "from . import roll, fft",
    "pkg/roll.py": "",
    "pkg/fft.py": "",
    "t/conftest.py": "import pkg",
    "t/test_roll.py": "import pkg",
    "t/test_fft.py": "import pkg",
    "README.md": "",
}
RULE = {"rules": [{"changed": ["pkg/roll.py"], "run": ["t/test_roll.py"]}]}


@pytest.mark.parametrize(
    ("keys", "changed", "expected"),
    [
        ({}, "pkg/roll.py", "everything"),
        (RULE, "pkg/roll.py", ["t/test_roll.py"]),
        (RULE, "pkg/fft.py", "everything"),
        ({"selection": "all"}, "README.md", "everything"),
    ],
)
def test_a_rule_narrows_what_every_test_imports_and_selection_all_widens(repo, keys, changed, expected):
    repo.commit(PACKAGE)
    repo.commit({changed: "x = 1"})
    suites = {"s": Suite(type="pytest", root="t", sources=["/pkg/", "/t/"], **keys)}
    found = find_affected(repo.change(), suites, suites).suites["s"]
    assert ("everything" if found.selection.everything else [test.id for test in found.tests]) == expected

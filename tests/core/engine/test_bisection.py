"""Tracing a regression, against histories whose answer is known."""

import math
import random

import pytest

from kernelgate.engine.branches.bisection import Cause, diagnose
from kernelgate.engine.branches.model import Branch, Regression, Seen
from kernelgate.engine.branches.schedule import with_drivers
from kernelgate.engine.fleet import Fleet, FleetDevice
from kernelgate.model.jobs import Cell, Device

OLD = Device(id="0", name="Card", driver="acme", driver_version="1", features=())
NEW = OLD.model_copy(update={"driver_version": "2"})


def traced(results, passed_on=OLD, good="0"):
    """Follow the steps on commits that give these results. Return the diagnosis and the commits tried."""
    commits = tuple(map(str, range(len(results))))
    ends = {"good": good, "bad": commits[-1], "commits": commits, "passed_on": passed_on}
    regression = Regression(cell=Cell("s", "d", "v"), tests=("t",), failing=("t",), device=OLD, **ends)
    while (found := diagnose(regression)).cause is None:
        (commit,) = found.commits
        assert commit not in regression.seen
        regression = regression.model_copy(update={"seen": regression.seen | {commit: results[int(commit)]}})
    return found, list(regression.seen)


def test_the_commit_at_fault_is_always_among_the_suspects_and_alone_when_it_can_be():
    chance = random.Random(15)
    for _ in range(500):
        length = chance.randint(2, 200)
        fault = chance.randrange(1, length)
        results = [Seen.PASSED] * fault + [Seen.FAILED] * (length - fault)
        start = chance.randrange(1, length)
        unbuildable = range(start, min(start + chance.choice((0, 0, 1, 3, 7)), length - 1))
        for index in unbuildable:
            results[index] = Seen.UNKNOWN

        (cause, suspects), tried = traced(results)

        assert tried[0] == "0"
        assert str(fault) in suspects
        assert (cause is Cause.COMMIT) == (fault not in unbuildable and fault - 1 not in unbuildable)
        assert unbuildable or len(tried) <= 2 + math.ceil(math.log2(length - 1))


@pytest.mark.parametrize(
    ("results", "options", "cause"),
    [
        (["failed", "failed"], {"passed_on": NEW}, Cause.DRIVER),
        (["failed"], {"passed_on": NEW}, Cause.DRIVER),
        (["failed", "failed"], {}, Cause.OUTSIDE),
        (["failed", "failed"], {"passed_on": NEW, "good": "forced away"}, Cause.OLDER),
        (["both", "failed"], {"passed_on": NEW}, Cause.FLAKY),
        (["passed"], {"passed_on": NEW}, Cause.FLAKY),
        (["passed", "failed", "passed"], {}, Cause.FLAKY),
        (["passed", "both", "failed"], {}, Cause.FLAKY),
        (["unknown", "failed"], {}, Cause.UNTRACED),
    ],
)
def test_no_commit_is_blamed_unless_the_ends_behave(results, options, cause):
    assert traced([Seen(each) for each in results], **options)[0] == (cause, ())


def test_a_replaced_driver_is_forgotten_only_when_no_device_has_it():
    known = with_drivers(Branch(), Fleet([FleetDevice(device=OLD), FleetDevice(device=NEW)]))
    updated = FleetDevice(device=NEW, previous_version="1")

    assert with_drivers(known, Fleet([FleetDevice(device=OLD), updated])) == known
    assert [each.version for each in with_drivers(known, Fleet([updated])).drivers] == ["2"]

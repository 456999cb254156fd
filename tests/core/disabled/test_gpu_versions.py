from datetime import date

import pytest

from kernelgate.disabled.blockers.state import State
from kernelgate.disabled.blockers.statuses import BlockerContext, blocker_statuses
from kernelgate.model.jobs import Device
from kernelgate.model.markers import Kind, Marker, Scope

BUILD = "3305.0 (HSA1.1,LC)"


@pytest.mark.parametrize(
    ("driver", "version", "more", "reached", "not_reached"),
    [
        ("nvidia", "535.104.05", [("cuda", "12.2")], "cuda >= 12.2", "cuda >= 12.4"),
        ("nvidia", "535.104.05", [("cuda", "12.2")], "cuda >= 535", "cuda >= 570"),
        ("nvidia", "535.104.05", [("cuda", "12.2")], "nvidia >= 535.104", "driver >= 550"),
        ("nvidia", "999.1", [("cuda", "14.1")], "cuda >= 14", "cuda > 14.1"),
        ("cuda", "535.104.05", [], "cuda >= 12.2", "cuda >= 12.4"),
        ("cuda", "12.4", [], "cuda >= 12.4", "cuda >= 535"),
        ("rocm", "4.3.0", [("rocm", BUILD)], "rocm >= 4.3", "rocm >= 99"),
        ("rocm", "4.3.0", [("rocm", BUILD)], "hip >= 4", "rocm >= 3400"),
        ("rocm", BUILD, [], "rocm >= 3300", "rocm >= 99"),
        ("neo", "23.22.26516.18", [("level_zero", "1.3.26516")], "level_zero >= 1.3", "level_zero >= 1.5"),
    ],
)
def test_a_blocker_meets_the_version_that_is_numbered_like_it(driver, version, more, reached, not_reached):
    device = Device(id="d", name="d", driver=driver, driver_version=version, features=(), versions=more)
    blockers = (reached, not_reached)
    marker = Marker("t.py", 1, 1, "test", Kind.DISABLED, "pytest-mark-disabled", Scope.TEST, "", blockers)
    statuses = blocker_statuses(marker, BlockerContext(date(2026, 1, 1), devices=[device]))
    assert [status.state for status in statuses] == [State.DRIVER_REACHED, State.DRIVER_NOT_REACHED]

from dataclasses import replace

import pytest

from kernelgate.config.models import Suite
from kernelgate.disabled.markers.scan import ScanSettings, scan
from kernelgate.disabled.probes import NO_REMOVAL, OUT_OF_TIME
from kernelgate.model.jobs import Cell, Device, ProbeSpec
from kernelgate.model.markers import Kind
from kernelgate.model.protocol import Ending
from kernelgate.model.results import ProbeReport
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.environments.local import local_environment
from kernelgate_runner.jobs.probe import probe_markers

ACME = Device(id="acme", name="acme", driver="acme", driver_version="1", features=("acme", "cpu"))
LIT = {
    "lit.cfg.py": "import lit.formats\nconfig.suffixes = ['.test']\nconfig.test_format = lit.formats.ShTest()"
}
SKIPPED = "// UNSUPPORTED: true\n// RUN: {}\n".format


def disables(repo):
    return [marker for marker in scan(repo.tree(), ScanSettings()).markers if marker.kind is Kind.DISABLED]


async def probe(repo, markers, type="lit", health="true", timeout=120, steps=None, **spec):
    """In place, so that the test can see what is left behind."""
    variants = {"default": {"env": {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}}}
    suite = Suite(type=type, root=".", timeout=timeout, variants=variants, **steps or {})
    job = ProbeSpec(cell=Cell("s", "any", "default"), suite=suite, probes=markers, **spec)
    pieces = []
    with local_environment(LocalDevice(ACME, health_command=health), repo.path) as site:
        ending = await probe_markers(job, site, pieces.append)
    return ending, ProbeReport.joined(pieces).probes


async def test_a_probe_passes_only_if_the_tests_really_ran_and_passed_every_time(repo):
    repo.commit(
        {
            "test_kinds.py": """
                import itertools
                import pytest

                turns = itertools.count()
                has_fp16 = False

                @pytest.mark.xfail(reason="wrong sum, #1")
                def test_still_wrong():
                    assert 1 + 1 == 3

                @pytest.mark.disabled(on="acme", until="#2")
                def test_flaky():
                    assert next(turns) != 1

                @pytest.mark.disabled(on="gpu", until="#3")
                def test_elsewhere():
                    pass

                @pytest.mark.skip("hangs, #4")
                def test_guarded():
                    if not has_fp16:
                        pytest.skip("requires fp16")

                @pytest.mark.parametrize("size", [1, 2, 16])
                def test_sizes(size):
                    if size == 16 and not has_fp16:
                        pytest.skip("requires fp16")
                    if size == 2:
                        pytest.skip("crashes, #5")
                    assert size

                def test_check():
                    total = 2
                    assert total
                    # TODO: enable once #6 is fixed
                    # assert total == 3
                """,
            "test_whole.py": """
                import pytest
                pytest.skip("crashes, #7", allow_module_level=True)
                def test_hidden(): pass
                """,
        }
    )
    markers = disables(repo)

    ending, results = await probe(repo, markers, "pytest", probe_runs=3)

    found = {result.test: result for result in results}
    assert {test: (r.applies, r.outcome, r.runs, r.failures) for test, r in found.items()} == {
        "test_still_wrong": (True, "fails", 3, 3),
        "test_flaky": (True, "flaky", 3, 1),
        "test_elsewhere": (False, "not_probed", 0, 0),
        "test_guarded": (True, "not_probed", 0, 0),
        "test_sizes": (True, "passes", 3, 0),
        "test_check": (True, "fails", 3, 3),
        "test_whole.py": (True, "passes", 3, 0),
    }
    assert "still off for another reason: requires fp16" in found["test_guarded"].message
    assert (ending, repo.git("diff")) == (Ending.DONE, "")


async def test_a_hang_is_run_once_and_a_sick_device_ends_the_job(repo):
    repo.commit({**LIT, "a.test": SKIPPED("sleep 600"), "b.test": SKIPPED("true")})
    ending, results = await probe(repo, disables(repo), health="false", timeout=1)
    assert ending is Ending.DEVICE_SICK
    assert [(result.path, result.outcome, result.runs) for result in results] == [("a.test", "fails", 1)]
    ending, results = await probe(repo, disables(repo)[:1], timeout=1)
    assert (ending, results[0].runs) == (Ending.DONE, 1)


async def test_markers_that_cannot_be_removed_or_reached_in_time_say_so(repo):
    repo.commit({**LIT, "a.test": SKIPPED("true"), "b.test": SKIPPED("true")})
    first, second = disables(repo)
    _, results = await probe(
        repo, [replace(first, removal=(), form="python-commented-test"), second], probe_seconds=0
    )
    assert [(r.outcome, r.message) for r in results] == [
        ("not_probed", NO_REMOVAL),
        ("not_probed", OUT_OF_TIME),
    ]


@pytest.mark.parametrize("link", ["sub/a.test", "sub"])
async def test_a_marker_is_never_removed_through_a_symlink(repo, tmp_path, link):
    repo.commit({**LIT, "sub/a.test": SKIPPED("true")})
    marker = replace(disables(repo)[0], form="list-entry", reaches=("*a.test",))
    outside = (repo.path / link).rename(tmp_path / "a.test")
    (repo.path / link).symlink_to(outside)
    written = (repo.path / "sub/a.test").stat().st_mtime_ns

    _, (result,) = await probe(repo, [marker])

    assert (result.outcome, result.applies) == ("not_probed", True)
    assert result.message.startswith("sub/a.test")
    assert (repo.path / "sub/a.test").stat().st_mtime_ns == written

"""`kernelgate disabled` with a record of a real pytest run."""

import json

from tests.support.bench import DECLARED_CPU
from tests.support.repos import kernelgate, kernelgate_json

HOOK = """\
import pytest

def pytest_runtest_setup(item):
    if item.name.endswith("hooked"):
        getattr(pytest, "sk" + "ip")("hangs until " + "acme/gpu#" + str(12))
"""
ADDS_A_MARK = """\
import pytest

def pytest_collection_modifyitems(items):
    items[0].add_marker(getattr(pytest.mark, "sk" + "ip")(reason="hangs, see acme/gpu#12"))
"""
TESTS = """\
import pytest

def test_runs(): pass
def test_hooked(): pass

@pytest.mark.skipif(not hasattr(int, "half"), reason="needs fp16")
def test_guarded(): pass

@pytest.mark.skip(reason="crashes")
class TestOff:
    @pytest.mark.parametrize("n", range(3))
    def test_case(self, n): pass
"""


def test_a_record_adds_hooked_and_guarded_tests_and_forgets_a_removed_marker(repo, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "runner.yml").write_text(json.dumps(DECLARED_CPU))
    config = "suites: {unit: {type: pytest, root: tests}}"
    repo.commit({".github/kernelgate.yml": config, "tests/conftest.py": HOOK, "tests/test_a.py": TESTS})
    options = {"cwd": repo.path, "env": {"XDG_CACHE_HOME": str(outside)}}
    before = kernelgate("disabled", "--offline", **options).stdout
    assert "Disabled tests: 1 " in before
    assert "rests on markers alone" in before

    assert kernelgate("record", "--runner-config", outside / "runner.yml", **options).returncode == 0

    after = kernelgate("disabled", "--offline", **options).stdout
    assert after.startswith("== Running on no device: 5 tests ==\n\nacme/gpu#12")
    assert "tests/test_a.py::test_hooked  (no marker)" in after
    assert "3 tests skipped on any" in after
    assert "Disabled tests: 4 " in after

    repo.write({"tests/test_a.py": TESTS.replace('@pytest.mark.skip(reason="crashes")\n', "")})
    found = kernelgate_json("disabled", "--offline", **options)["markers"]
    assert [(each["test"], each["kind"], each["marked"], each["rank"]) for each in found] == [
        ("tests/test_a.py::test_hooked", "disabled", False, "nowhere"),
        ("test_guarded", "guard", True, "nowhere"),
    ]


def test_a_probe_takes_its_tests_from_the_record_and_ranks_them_until_a_file_changes(repo, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (outside / "runner.yml").write_text(json.dumps(DECLARED_CPU))
    fixture = '@pytest.fixture\ndef queue():\n    pytest.skip("crashes until 2020-01-01")\n'
    repo.commit(
        {
            ".github/kernelgate.yml": "suites: {unit: {type: pytest, root: tests}}",
            "tests/conftest.py": ADDS_A_MARK + fixture,
            "tests/test_a.py": "def test_hooked(): assert 1 < 2\ndef test_sum(queue): assert 1 == 2\n",
        }
    )
    options = {"cwd": repo.path, "env": {"XDG_CACHE_HOME": str(outside)}}
    devices = "--runner-config", outside / "runner.yml"
    assert kernelgate("record", *devices, **options).returncode == 0

    def ranks(*args):
        return [
            each["rank"] for each in kernelgate_json("disabled", "--offline", *args, **options)["markers"]
        ]

    probes = kernelgate_json("probe", "--runs", 1, *devices, **options)["probes"]

    assert [(each["test"], each["outcome"]) for each in probes] == [
        ("queue", "fails"),
        ("tests/test_a.py::test_hooked", "passes"),
    ]
    assert ranks() == ["still_failing", "passing"]
    repo.write({"kernel.cl": "new"})
    assert ranks() == ["cleared", "nowhere"]
    assert ranks("--head", "HEAD") == ["still_failing", "passing"]
    (kept,) = (outside / "kernelgate/probes").iterdir()
    kept.write_text("[1")
    assert ranks("--head", "HEAD") == ["cleared", "nowhere"]

"""Probes of tests that have no marker to take out, and of markers that no name ties to a test."""

from dataclasses import replace

from kernelgate.config.models import Suite, Variant
from kernelgate.disabled.markers.scan import ScanSettings
from kernelgate.disabled.unmarked import unmarked_test
from kernelgate.model.jobs import Cell, ProbeSpec
from kernelgate.model.protocol import CAPABILITIES, FIRST_CAPABILITIES
from kernelgate.model.results import ListedTest
from kernelgate_runner.adapters.registry import adapter_for
from tests.runner.jobs.test_probe import LIT, SKIPPED, disables, probe
from tests.support.needs import need_program
from tests.support.suites import BARE_PYTEST, make_adapter, run


def unmarked(*ids):
    return [unmarked_test("s", ListedTest(id=id), "crashes, #1", ScanSettings()) for id in ids]


def outcomes(results):
    return {r.test: str(r.outcome) if r.applies else "elsewhere" for r in results}


def test_a_released_runner_is_given_no_test_without_a_marker():
    [marker] = unmarked("t")
    spec = ProbeSpec(cell=Cell("s", "any", "default"), suite=Suite(type="lit", root="."), probes=[marker])
    assert not spec.requires <= set(FIRST_CAPABILITIES)
    assert spec.requires <= set(CAPABILITIES)
    assert spec.model_copy(update={"probes": [replace(marker, form="lit-xfail")]}).requires == {"probe"}


CONFTEST = """
    import pytest
    from pytest import skip

    def pytest_collection_modifyitems(items):
        for item in items:
            if "hooked" in item.name:
                item.add_marker(pytest.mark.skip("crashes"))
                item.add_marker(pytest.mark.xfail(strict=True))

    def pytest_runtest_setup(item):
        if "at_setup" in item.name:
            reason = "hangs"
            skip(reason)

    @pytest.fixture
    def device(request):
        request.applymarker(pytest.mark.xfail)
        if request:
            pytest.skip("bad driver")
        return 7
"""
TESTS = """
    import unittest
    import pytest

    def skip_if(bad):
        if bad:
            pytest.skip("bad")

    def test_hooked_wrong(): assert 1 == 2

    @pytest.mark.parametrize("size", [])
    def test_hooked_empty(size): assert size

    def test_hooked_unwritten(): "To do."

    def test_stale_hooked_at_setup(device):
        skip_if(True)
        assert device == 7

    @unittest.skip("crashes")
    class TestOld(unittest.TestCase):
        @unittest.expectedFailure
        def test_stale(self):
            self.skipTest("hangs")
            assert self

    def test_caught():
        try:
            1 / 0
        except ZeroDivisionError:
            pytest.xfail("wrong")
        assert True

    def test_verdict():
        result = 3
        if result != 4:
            pytest.xfail("wrong")
        print("done")

    def test_branch():
        if False:
            assert 1 == 2
        else:
            pytest.skip("no device")
        print("done")

    def test_returns():
        pytest.skip("later")
        return
        assert 1 == 2

    def test_subtest(subtests):
        skip_if(True)
        with subtests.test():
            pytest.importorskip("absent_module")
"""


async def test_pytest_skips_are_overridden_only_where_the_whole_test_then_runs(repo):
    whole = "import pytest\npytest.skip('crashes', allow_module_level=True)\ndef test_in(): assert 1\n"
    repo.commit({"conftest.py": CONFTEST, "test_a.py": TESTS, "test_whole.py": whole})
    expected = {
        "test_whole.py": "passes",
        "test_a.py::test_stale_hooked_at_setup": "passes",
        "test_a.py::test_hooked_wrong": "fails",
        "test_a.py::test_gone": "not_probed",
    }
    _, results = await probe(repo, unmarked(*expected), "pytest", probe_runs=1)
    assert outcomes(results) == expected


async def test_a_skip_in_a_shared_fixture_is_probed_by_the_tests_that_were_seen_to_give_its_reason(repo):
    fixture = "import pytest\n@pytest.fixture\ndef device():\n    pytest.skip('crashes, #1')\n    return 7\n"
    repo.commit({"conftest.py": fixture, "test_a.py": "def test_a(device): assert device == 7"})
    [marker] = disables(repo)
    marker = replace(marker, seen=("test_a.py::test_a", "other_suite.py::test_b"))
    _, [result] = await probe(repo, [marker], "pytest", probe_runs=1)
    assert (result.outcome, result.runs) == ("passes", 1)


async def test_a_marker_in_a_file_that_cannot_be_imported_still_needs_a_probe_here(repo):
    repo.commit(
        {"test_a.py": "import absent, pytest\n@pytest.mark.skip('crashes, #1')\ndef test_a(): assert 1"}
    )
    _, [result] = await probe(repo, disables(repo), "pytest")
    assert (result.outcome, result.applies) == ("not_probed", True)
    assert "No module named 'absent'" in result.message


async def test_a_pytest_skip_that_is_more_than_a_guard_stays(tmp_path):
    names = ("hooked_empty[NOTSET]", "hooked_unwritten", "caught", "verdict", "branch", "returns", "subtest")
    ids = [f"test_a.py::test_{name}" for name in names]
    stale = "test_a.py::TestOld::test_stale"
    files = {"conftest.py": CONFTEST, "test_a.py": TESTS}
    plain = make_adapter(tmp_path, files, type="pytest", variant=Variant(env=BARE_PYTEST))
    adapter = adapter_for(replace(plain.workspace, overridden=frozenset([*ids, stale])))
    try:
        results = await run(adapter, *ids, stale)
    finally:
        await adapter.close()
    assert {id for id, result in results.items() if result.status.is_off} == set(ids)
    assert results[stale].status == "passed"


async def test_lit_conditions_are_overridden_unless_commands_depend_on_them(repo):
    files = {
        "folder/lit.local.cfg": "config.unsupported = True",
        "folder/a.test": "// REQUIRES: gpu\n// XFAIL: *\n" + SKIPPED("true"),
        "wrong.test": "// XFAIL: *\n// RUN: false\n",
        "hollow.test": "// REQUIRES: gpu\n// RUN: %if gpu %{ false %} %else %{ true %}\n",
    }
    repo.commit(LIT | files)
    _, results = await probe(repo, unmarked(*list(files)[1:]), probe_runs=1)
    assert outcomes(results) == {
        "folder/a.test": "passes",
        "wrong.test": "fails",
        "hollow.test": "not_probed",
    }
    assert results[2].message.startswith("hollow.test stays off when overridden: Test requires")


PROJECT = """
    cmake_minimum_required(VERSION 3.20)
    set(CMAKE_{0}_COMPILER_FORCED On)
    project(sample {0})
    enable_testing()
""".format
BUILD = {"configure": "cmake -GNinja -B build", "build": "ninja -C build", "build_dir": "build"}


async def test_disabled_cases_and_ctest_tests_are_run_but_no_placeholder(repo):
    need_program("ninja")
    cmake = """
    add_executable(t t.cpp)
    target_link_libraries(t gtest gtest_main pthread)
    add_test(NAME t COMMAND t)
    add_test(NAME whole COMMAND t --gtest_filter=A.On)
    add_test(NAME unbuilt COMMAND echo skipped)
    set_tests_properties(whole unbuilt PROPERTIES DISABLED On)
    """
    cases = """
        #include <gtest/gtest.h>
        TEST(A, On) {}
        TEST(A, DISABLED_Wrong) { FAIL(); }
        TEST(A, DISABLED_Stale) {}
        TEST(A, DISABLED_Skips) { GTEST_SKIP() << "no fp16"; }
        """
    repo.commit({"CMakeLists.txt": PROJECT("CXX") + cmake, "t.cpp": cases})
    expected = {
        "t::A.DISABLED_Wrong": "fails",
        "t::A.DISABLED_Stale": "passes",
        "whole": "passes",
        "t::A.DISABLED_Skips": "not_probed",
        "unbuilt": "not_probed",
    }
    _, results = await probe(repo, unmarked(*expected), "ctest", steps=BUILD, probe_runs=1)
    assert outcomes(results) == expected
    assert "no fp16" in results[3].message
    assert "placeholder" in results[4].message


PLAIN = """
    #include <assert.h>
    #include <stdio.h>
    int stale(int bad) {
      if (bad) { puts("skipped: crashes, #1"); return 0; }
      assert(1 + 1 == 2);
      return 0;
    }
    int wrong(int bad) {
      // TODO: enable once #2 is fixed
      // assert(bad == 7);
      return 0;
    }
    int other_device(int bad) {
      if (!bad) { puts("skipped: crashes, #3"); return 0; }
      assert(bad);
      return 0;
    }
    int twice(int bad) {
      if (bad) { puts("skipped: crashes, #4"); return 0; }
      if (bad) { puts("skipped: needs fp16"); return 0; }
      assert(!bad);
      return 0;
    }
    int main(int argc, char **argv) {
      return *argv[1] == 'a' ? stale(1) + other_device(1) : *argv[1] == 'b' ? wrong(1) : twice(1);
    }
"""


async def test_a_marker_in_a_plain_program_is_probed_by_the_tests_that_it_holds_back(repo):
    need_program("ninja")
    cmake = "add_executable(p test_p.c)\n" + "".join(f"add_test(NAME {n} COMMAND p {n})\n" for n in "abc")
    repo.commit({"CMakeLists.txt": PROJECT("C") + cmake, "test_p.c": PLAIN})
    _, results = await probe(repo, disables(repo), "ctest", steps=BUILD, probe_runs=1)
    assert outcomes(results) == {
        "stale": "passes",
        "wrong": "fails",
        "other_device": "elsewhere",
        "twice": "not_probed",
    }
    assert results[3].message == "c is still off for another reason: it returns early"
    assert repo.git("diff") == ""

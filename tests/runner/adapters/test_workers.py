"""Several tests at once on one device, for each type of suite."""

from dataclasses import replace

import pytest

from kernelgate.config.models import Variant
from kernelgate_runner.adapters.registry import adapter_for
from tests.cli.test_device_use import program  # noqa: F401
from tests.runner.adapters.test_ctest_suite import ctest, shell_test
from tests.runner.adapters.test_lit_suite import lit
from tests.support.opencl import DEBIAN, need_device
from tests.support.suites import BARE_PYTEST, listing, make_adapter, run, statuses

MEET = "touch {0}/{1}; until test -e {0}/{2}; do sleep 0.02; done"
TOGETHER = """
import os, pathlib, time, pytest
def meet(own, other):
    pathlib.Path(own).touch()
    while not pathlib.Path(other).exists(): time.sleep(0.01)
def test_crash():
    meet("a", "b")
    os.abort()
def test_beside(worker_id):
    meet("b", "c")
    assert worker_id == os.environ["PYTEST_XDIST_WORKER"] == "gw1"
def test_after(): meet("c", "b")
@pytest.mark.xdist_group("g")
def test_first(): os.environ["FIRST"] = "1"
@pytest.mark.xdist_group("g")
def test_second(): assert os.environ["FIRST"]
"""


@pytest.mark.parametrize(("addopts", "workers"), [("", 2), ("-p xdist.plugin -n 5 --maxprocesses 2", None)])
async def test_a_crash_of_one_pytest_worker_leaves_the_other_running(tmp_path, addopts, workers):
    files = {"pytest.ini": f"[pytest]\naddopts = {addopts}", "test_a.py": TOGETHER}
    options = {"type": "pytest", "workers": workers, "timeout": 30, "variant": Variant(env=BARE_PYTEST)}
    adapter = make_adapter(tmp_path, files, **options)
    results = await run(adapter)
    await adapter.close()
    assert {id.partition("::test_")[2]: (r.status, r.worker) for id, r in results.items()} == {
        "crash": ("crashed", 0),
        "beside": ("passed", 1),
        "after": ("passed", 0),
        "first": ("passed", 1),
        "second": ("passed", 1),
    }


async def test_a_test_that_ends_lit_does_not_fail_the_one_beside_it(tmp_path):
    killer = "RUN: sh -c 'until test -e %S/b; do sleep 0.02; done; touch %S/a; kill -KILL $PPID'"
    beside = "RUN: sh -c 'test -e %S/a || { touch %S/b; sleep 60; }'"
    results = await run(lit(tmp_path, {"a.t": killer, "b.t": beside}, workers=2, timeout=30))
    assert statuses(results) == {"test/a.t": "crashed", "test/b.t": "passed"}


async def test_lit_gives_tests_the_variables_of_pass_env_and_no_others(tmp_path, monkeypatch):
    for name in ("LICENCE", "OWN", "UNNAMED"):
        monkeypatch.setenv(name, "runner")
    files = {
        "a.t": """RUN: sh -c 'test "$LICENCE,$OWN,$UNNAMED" = runner,config,'""",
        "lit.local.cfg": "config.environment['OWN'] = 'config'",
    }
    plain = lit(tmp_path, files)
    checkout = replace(plain.workspace.checkout, pass_env=("LICENCE", "OWN"))
    passing_on = adapter_for(replace(plain.workspace, checkout=checkout))
    assert [(await run(each))["test/a.t"].status for each in (plain, passing_on)] == ["failed", "passed"]


async def test_ctest_runs_tests_together_except_where_their_properties_forbid_it(tmp_path):
    def note(name):
        return f"echo +{name} >>{tmp_path}/log; sleep 0.1; echo -{name} >>{tmp_path}/log"

    properties = {
        "cleanup": "FIXTURES_CLEANUP f",
        "user": "FIXTURES_REQUIRED f",
        "setup": "FIXTURES_SETUP f",
        "lock1": "RESOURCE_LOCK port",
        "lock2": "RESOURCE_LOCK port",
        "serial": "RUN_SERIAL On",
        "reader": "DEPENDS writer",
        "writer": "LABELS plain",
    }
    script = shell_test("a", MEET.format(tmp_path, "a", "b")) + shell_test("off", "true", "DISABLED On")
    script += shell_test("b", MEET.format(tmp_path, "b", "a")) + shell_test("crash", "kill -SEGV $$")
    script += shell_test("c", "true") + shell_test("d", "true")
    script += "".join(shell_test(name, note(name), each) for name, each in properties.items())
    adapter = ctest(tmp_path, script, workers=4, timeout=30)

    results = statuses(await run(adapter))

    assert {id: each for id, each in results.items() if each != "passed"} == {
        "off": "disabled",
        "crash": "crashed",
    }
    at = (tmp_path / "log").read_text().split().index
    assert at("-setup") < at("+user") < at("-user") < at("+cleanup")
    assert at("-writer") < at("+reader")
    assert at("-lock1") < at("+lock2") or at("-lock2") < at("+lock1")
    assert all(
        at(f"-{n}") < at("+serial") or at("-serial") < at(f"+{n}") for n in properties if n != "serial"
    )
    assert {id: t.tie for id, t in (await listing(adapter)).items() if t.tie} == {
        "reader": "reader",
        "writer": "reader",
    }


async def test_a_command_is_told_the_number_of_workers(tmp_path):
    command = 'echo "<testsuite><testcase name=\\"n$KERNELGATE_WORKERS\\"/></testsuite>" >out.xml'
    adapter = make_adapter(tmp_path, type="command", run=command, report="out.xml", workers=3)
    assert [id.rpartition("::")[2] for id in await listing(adapter)] == ["n3"]


@pytest.mark.parametrize("kind", ["pytest", "lit", "ctest"])
async def test_launches_count_for_their_own_test_while_another_runs(tmp_path, program, kind):  # noqa: F811
    scripts = {
        "busy": f"{MEET.format(tmp_path, 'a', 'b')}; {program} launch && touch {tmp_path}/c",
        "idle": f"{MEET.format(tmp_path, 'b', 'c')}; {program} host",
    }
    options = {"workers": 2, "device": need_device(DEBIAN), "variant": Variant(env=BARE_PYTEST)}
    if kind == "pytest":
        tests = "".join(f"def test_{name}(): assert not os.system({s!r})\n" for name, s in scripts.items())
        adapter = make_adapter(tmp_path, {"test_a.py": f"import os\n{tests}"}, type=kind, **options)
    elif kind == "lit":
        adapter = lit(tmp_path, {f"{name}.t": f"RUN: sh -c '{s}'" for name, s in scripts.items()}, **options)
    else:
        adapter = ctest(tmp_path, "".join(shell_test(*each) for each in scripts.items()), **options)
    results = await run(adapter)
    await adapter.close()
    assert [(r.status, r.launches or {}) for _, r in sorted(results.items())] == [
        ("passed", {"nothing": 1}),
        ("passed", {}),
    ]

from contextlib import aclosing
from unittest.mock import patch

import pytest

from kernelgate.config.models import Variant
from kernelgate.model.results import ListedTest
from kernelgate_runner.adapters.base import SuiteError
from kernelgate_runner.processes.channel import Channel
from tests.support.suites import listing, make_adapter, run, statuses

CONFIG = """
    import lit.formats
    config.name = "sample"
    config.suffixes = [".t"]
    config.test_format = lit.formats.ShTest()
"""


def lit(folder, files, config=CONFIG, **options):
    files = {f"test/{name}": text for name, text in {"lit.cfg.py": config, **files}.items()}
    return make_adapter(folder, files, **{"type": "lit", "root": "test", **options})


async def test_each_of_lits_outcomes_has_its_status_and_the_listing_foresees_those_that_are_off(tmp_path):
    cases = {
        "pass (a+b); c.t": ("RUN: true", "passed"),
        "fail.t": ("RUN: echo fine\nRUN: sh -c 'echo error: 3 is not 4; exit 1'", "failed"),
        "crash.t": ("RUN: sh -c 'kill -SEGV $$'", "crashed"),
        "no_run_line.t": ("REQUIRES: gpu", "failed"),
        "bad_expression.t": ("REQUIRES: a >= 3\nRUN: true", "failed"),
        "needs_gpu.t": ("REQUIRES: gpu\nRUN: true", "skipped"),
        "needs_cpu.t": ("REQUIRES: cpu && fp64\nRUN: true", "passed"),
        "not_on_cpu.t": ("UNSUPPORTED: cpu\nRUN: true", "skipped"),
        "xfail.t": ("XFAIL: cpu\nRUN: false", "expected_failure"),
        "xfail_elsewhere.t": ("XFAIL: gpu\nRUN: true", "passed"),
        "xpass.t": ("XFAIL: *\nRUN: true", "unexpected_pass"),
        "off/any.t": ("RUN: true", "skipped"),
    }
    files = {name: text for name, (text, _) in cases.items()}
    adapter = lit(
        tmp_path, {**files, "off/lit.local.cfg": "config.unsupported = 'cpu' in config.available_features"}
    )
    listed = await listing(adapter)
    assert all(test.path == id for id, test in listed.items())
    assert {id.removeprefix("test/"): test.off for id, test in listed.items() if test.off} == {
        **dict.fromkeys(("needs_gpu.t", "not_on_cpu.t", "off/any.t"), "skipped"),
        **dict.fromkeys(("xfail.t", "xpass.t"), "expected_failure"),
    }
    assert "gpu" in listed["test/needs_gpu.t"].reason
    order = [f"test/{name}" for name in cases]
    results = await run(adapter, *order)
    assert list(statuses(results).items()) == [
        (f"test/{name}", status) for name, (_, status) in cases.items()
    ]
    assert "3 is not 4" in results["test/fail.t"].message
    assert "fine" not in results["test/fail.t"].message


async def test_variant_device_and_arguments_reach_a_config_that_starts_afresh_in_an_older_style(tmp_path):
    config = """
        import lit.formats
        config.name, config.suffixes = "old", [".t"]
        config.test_format = lit.formats.ShTest(execute_external=True)
        config.available_features = {lit_config.params["backend"]}
        config.environment = {"PATH": "/usr/bin:/bin", "ZE_DEBUG": "0"}
        lit_config.maxIndividualTestTime = 600
    """
    files = {
        "env.t": 'REQUIRES: ze_debug4, cpu, level_zero\nRUN: test "$ZE_DEBUG$CHOSEN_DEVICE" = 4test',
        "filtered.t": "RUN: true",
    }
    variant = Variant(env={"ZE_DEBUG": "4"}, features=["ze_debug4"])
    args = ["--param", "backend=level_zero", "--filter-out=filtered"]
    assert statuses(await run(lit(tmp_path, files, config, variant=variant, args=args))) == {
        "test/env.t": "passed"
    }


async def test_nothing_starts_after_a_hang_until_the_caller_resumes(tmp_path):
    adapter = lit(tmp_path, {"a.t": "RUN: sleep 600", "b.t": "RUN: true"}, timeout=1)

    def started():
        return [call.args[1]["index"] for call in send.call_args_list if "index" in call.args[1]]

    with patch.object(Channel, "send", autospec=True, side_effect=Channel.send) as send:
        async with aclosing(adapter.run([ListedTest(id="test/a.t"), ListedTest(id="test/b.t")])) as results:
            assert (await anext(results)).status == "timed_out"
            assert started() == [0]
            assert (await anext(results)).id == "test/b.t"
            assert started() == [0, 1]


async def test_a_test_that_ends_lit_crashes_alone_and_an_unknown_one_is_not_run(tmp_path):
    adapter = lit(tmp_path, {"a.t": "RUN: sh -c 'kill -KILL $PPID'", "b.t": "RUN: true"})
    results = adapter.run([ListedTest(id=f"test/{name}.t") for name in ("a", "gone", "b")])
    assert [result.status async for result in results] == ["crashed", "not_run", "passed"]


async def test_workers_in_the_arguments_run_tests_together(tmp_path):
    meet = "RUN: touch %S/{} && sh -c 'until test -e %S/{}; do sleep 0.05; done'"
    adapter = lit(tmp_path, {"a.t": meet.format("a", "b"), "b.t": meet.format("b", "a")}, args=["-j2"])
    assert set(statuses(await run(adapter)).values()) == {"passed"}


async def test_a_generated_site_config_is_listed_without_a_build_under_source_paths(tmp_path):
    site = """
        import os
        config.test_source_root = os.path.abspath("test")
        lit_config.load_config(config, "test/lit.cfg.py")
    """
    steps = {"configure": "mkdir out && cp test/site out/lit.site.cfg.py", "build": "touch built"}
    adapter = lit(tmp_path, {"site": site, "a.t": "RUN: test -e %S/../built"}, build_dir="out", **steps)
    assert list(await listing(adapter)) == ["test/a.t"]
    assert not (tmp_path / "repo/built").exists()
    assert statuses(await run(adapter)) == {"test/a.t": "passed"}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"config": "config.name = undefined"}, "test/lit.cfg.py.*NameError: name 'undefined'"),
        ({"args": ["--filter=nothing"]}, "filter did not match any tests"),
        ({"args": ["--no-execute"]}, "without running them"),
    ],
)
async def test_a_suite_that_would_run_nothing_is_an_error_with_its_cause(tmp_path, options, said):
    with pytest.raises(SuiteError, match=said):
        await lit(tmp_path, {"a.t": "RUN: true"}, **options).list_tests()

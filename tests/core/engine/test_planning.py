import os

import pytest

from kernelgate.config.loading import parse_config
from kernelgate.disabled.markers.settings import ScanSettings
from kernelgate.engine.plan.model import Plan
from kernelgate.engine.plan.planning import plan_change, plan_everything
from kernelgate.errors import KernelgateError

BOTH = "suites: {unit: {type: pytest, root: t, devices: [cpu, gpu], variants: {a: {}, b: {}}}}"
FILES = {
    "t/test_a.py": "import pytest\n@pytest.mark.skip\ndef test_off(): open('a.cl')\ndef test_old(): pass\n",
    "t/a.cl": "kernel void a() {}\n",
}


def planned(repo, head=BOTH, base=BOTH, since="HEAD^"):
    suites = parse_config(base.encode()).suites
    return plan_change(repo.change(since), parse_config(head.encode()), suites, ScanSettings())


def test_each_cell_gets_a_job_whose_fingerprint_follows_the_sources(repo):
    base = repo.commit(FILES)
    repo.commit({"t/a.cl": "kernel void a() { }\n"})
    first = planned(repo)
    prints = [job.fingerprint for job in first.jobs]
    assert [job.spec.cell[1:] for job in first.jobs] == [
        ("cpu", "a"),
        ("cpu", "b"),
        ("gpu", "a"),
        ("gpu", "b"),
    ]
    assert len(set(prints)) == 4
    assert not any(job.spec.compare for job in first.jobs)

    repo.commit({"README.md": "Words\n"})
    assert not planned(repo).jobs
    assert [job.fingerprint for job in planned(repo, since=base).jobs] == prints
    other_gpu = planned(repo, head=BOTH + "\ndevices: {gpu: {match: a100}}", since=base)
    assert [job.fingerprint in prints for job in other_gpu.jobs] == [True, True, False, False]
    repo.commit({"t/a.cl": "kernel void a() {  }\n"})
    assert not {job.fingerprint for job in planned(repo, since=base).jobs} & set(prints)


def test_a_plan_with_dropped_cells_markers_and_definitions_survives_json(repo):
    repo.commit(FILES)
    repo.commit({"t/test_a.py": "def test_off(): open('a.cl')\n"})
    plan = planned(repo, head=BOTH.replace("cpu, gpu", "cpu"))
    assert [job.spec.cell.device for job in plan.jobs if job.spec.suite is None] == ["gpu", "gpu"]
    assert [marker.test for marker in plan.jobs[0].spec.reenabled] == ["test_off"]
    assert [(each.name, each.successor) for each in plan.definitions.edited] == [("test_old", None)]
    assert Plan.model_validate_json(plan.model_dump_json()) == plan


def test_a_submodule_is_added_bumped_and_removed(repo):
    first = repo.commit(FILES)
    for step in (f"160000,{first},t/lib.py", f"160000,{'1' * 40},t/lib.py", None):
        repo.git(
            "update-index", *(("--add", "--cacheinfo", step) if step else ("--force-remove", "t/lib.py"))
        )
        repo.git("commit", "-qm", "Bump")
        for suite in ("type: pytest", "type: ctest, build_dir: b", "type: command, run: x, report: r"):
            config = f"suites: {{s: {{{suite}, root: t}}}}"
            assert planned(repo, config, config).jobs


def test_a_file_name_that_is_not_utf8_is_stored_and_its_test_is_not_missed(repo):
    name = os.fsdecode(b"t/test_caf\xe9.py")
    repo.commit(FILES | {name: FILES["t/test_a.py"]})
    repo.commit({name: "def test_off(): pass\n"})
    plan = planned(repo)
    assert plan.jobs[0].spec.selection.everything
    assert Plan.model_validate_json(plan.model_dump_json()) == plan
    assert Plan(files=repo.change().files).model_dump_json()


def test_too_many_jobs_are_refused():
    variants = ", ".join(f"v{n}: {{}}" for n in range(251))
    with pytest.raises(KernelgateError, match=r"502 jobs.*at most 500"):
        plan_everything(parse_config(BOTH.replace("a: {}, b: {}", variants).encode()))


def test_a_plan_excuses_only_what_the_config_allows(repo):
    repo.commit(FILES)
    repo.commit({"t/a.cl": "kernel void a() { }\n"})

    assert planned(repo, head=BOTH + "\nverdict: {excuse: [flaky]}").excuse == ("flaky",)

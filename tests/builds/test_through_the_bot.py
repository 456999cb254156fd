"""Builds as jobs, with the real bot, real runners, CMake and ninja."""

import re
import shutil

import pytest

from kernelgate.model.files import FileKind
from kernelgate_bot.store import files, jobs, runs
from tests.builds.project import FILES, config
from tests.support.bench import CONFIG, open_bench
from tests.support.hub import eventually
from tests.support.needs import need_program

NO_DEVICE = {"opencl": {"enabled": False}, "features": ["compilers"]}
TWO_DEVICES = {
    "opencl": {"enabled": False},
    "devices": {name: {"features": [name], "health": "true", "version": "echo 1"} for name in ("a", "b")},
}
SETTINGS = "branches: {watch: []}\ndevices: {a: {match: a}, b: {match: b}}\n"


@pytest.fixture(autouse=True)
def tools():
    for name in ("bwrap", "cmake", "ninja"):
        need_program(name)


async def jobs_of(bench):
    """Return the jobs of the newest run."""
    async with bench.database.read() as tx:
        newest = max(run.id for run in await runs.current_in(tx, bench.project.repo.id))
        return await jobs.of_run(tx, newest)


def ran(found):
    return sorted(job.spec.cell.device or job.spec.kind for job in found if job.started_at)


async def compiled(bench):
    """Return the files that ninja compiled for the newest run, from the log that its page links to."""
    test = next(job for job in await jobs_of(bench) if job.spec.kind == "test")
    path = f"/repos/{bench.project.repo.full_name}/runs/{test.run_id}"
    async with bench.hub.session.get(bench.url + path) as page:
        link = re.search(r'href="([^"]*/artifacts/\d+)">build/log.txt', await page.text())[1]
    async with bench.hub.session.get(bench.url + link) as log:
        assert log.headers["Content-Disposition"].startswith("attachment")
        return sorted(re.findall(r"Building C object .*/(\w+\.c)\.o", await log.text()))


@pytest.mark.slow
async def test_each_commit_is_built_once_off_the_devices_and_from_the_build_before(hub, tmp_path):
    given = {**FILES, CONFIG: config("devices: [a, b]\n    build_on: compilers") + SETTINGS}
    async with open_bench(hub, tmp_path, given) as bench:
        await bench.runner(**NO_DEVICE)
        await bench.runner(**TWO_DEVICES)
        wrong = await bench.pull({"lib.c": "int answer(void) { return 41; }\n"}, branch="work")
        assert (await bench.verdict(wrong)).conclusion == "failure"
        found = await jobs_of(bench)
        assert ran(found) == ["a", "b", "build", "build"]
        for job in (job for job in found if job.spec.kind == "test"):
            assert [(r.id, r.status) for r in job.report.results] == [("one", "failed")]
            assert {(r.id, r.status) for r in job.report.base_results} == {("one", "passed")}
        assert await compiled(bench) == ["lib.c"]

        broken = await bench.pull({"tests/two.c": "int main(void) { return missing; }\n"})
        assert (await bench.verdict(broken)).conclusion == "failure"
        assert ran(await jobs_of(bench)) == ["build"], "the base's build is shared, and no device is used"
        assert "missing" in await bench.comment(broken)

        await bench.maintainer.push("work", {"lib.c": "int answer(void) { return 6 * 7; }\n"})
        assert (await bench.verdict(wrong)).conclusion == "success"
        assert ran(await jobs_of(bench)) == ["a", "b", "build"]

        shutil.rmtree(tmp_path / "mirrors/files" / str(bench.project.repo.id))
        await bench.say(wrong, "/retest all")
        assert (await bench.verdict(wrong)).conclusion == "success", "a lost build is made again"
        async with bench.database.read() as tx:
            (kept,) = await files.of_jobs(
                tx,
                [j.id for j in await jobs_of(bench) if not j.spec.cell.device and not j.spec.of_base],
                FileKind.BUILD,
            )
        assert (tmp_path / "mirrors/files" / str(kept.repository_id) / kept.digest).exists()


async def test_without_the_key_a_device_builds_for_itself_from_its_last_build(hub, tmp_path):
    async with open_bench(hub, tmp_path, {**FILES, CONFIG: config("devices: [a]") + SETTINGS}) as bench:
        await bench.runner(**TWO_DEVICES)
        number = await bench.pull({"lib.c": "int answer(void) { return 6 * 7; }\n"}, branch="work")
        assert (await bench.verdict(number)).conclusion == "success"
        assert await compiled(bench) == ["lib.c", "one.c", "two.c"]

        await bench.maintainer.push("work", {"lib.c": "int answer(void) { return 7 * 6; }\n"})
        assert (await bench.verdict(number)).conclusion == "success"
        assert (ran(await jobs_of(bench)), await compiled(bench)) == (["a"], ["lib.c"])


async def test_a_probe_of_the_default_branch_starts_from_a_build_job(hub, tmp_path):
    off = "set_tests_properties(two PROPERTIES DISABLED TRUE)\n"
    given = {**FILES, CONFIG: config("devices: [a]\n    build_on: compilers") + SETTINGS}
    async with open_bench(hub, tmp_path, given | {"CMakeLists.txt": FILES["CMakeLists.txt"] + off}) as bench:
        await bench.runner(**TWO_DEVICES, features=["compilers"])

        async def probed():
            async with bench.database.read() as tx:
                found = await jobs.of_run(tx, 1)
            return found if found and not any(job.unfinished for job in found) else None

        found = await eventually(probed)
        assert ran(found) == ["a", "build"]
        assert [probe.outcome for job in found for probe in job.report.probes] == ["passes"]

"""A watched branch, with a scripted runner whose results follow a file that no selection knows of."""

import contextlib
from dataclasses import dataclass

from kernelgate.model.protocol import Ending
from kernelgate.model.results import AnyReport, Problem
from kernelgate_bot.store import overview
from tests.bot.web.visiting import open_site
from tests.support.bench import CONFIG, FILES, ONE, TWO, WATCHED_SUITE, Bench, Wire, report_of

OTHER = "tests/test_b.py::test_one"
FATE = "README.md"
"""Each of its words decides a result. Documentation affects no test."""
WATCHED = FILES | {CONFIG: f"{WATCHED_SUITE}branches: {{watch: [main, dev]}}\n", FATE: "fine\n"}


@dataclass
class Scene:
    bench: Bench
    wire: Wire

    async def report_for(self, lease):
        spec = lease.spec
        words = (await self.bench.project.repo.git.run("show", f"{lease.source.head}:{FATE}")).split()
        if "unbuildable" in words:
            return AnyReport(problems=[Problem(summary="the build failed", log="error: expected ';'")])
        broken = "broken" in words or self.wire.device.driver_version == "bad"
        statuses = {ONE: "passed", TWO: "passed", OTHER: "failed" if broken else "passed"}
        statuses |= {OTHER: "skipped"} if "skipped" in words else {}
        report = report_of(
            {
                test: status
                for test, status in statuses.items()
                if spec.selection.everything or test.partition("::")[0] in spec.selection.paths
                if spec.share()(test)
            }
        )
        results = [each.model_copy(update={"seconds": 10}) for each in report.results]
        reruns = [each for each in results if each.status == "passed"] * (spec.repeat - 1)
        return report.model_copy(update={"results": tuple(results), "reruns": tuple(reruns)})

    async def finish(self, lease):
        assert await self.wire.send(lease, await self.report_for(lease), Ending.DONE) == 204

    async def work(self):
        """Do jobs until none is queued, and return their leases."""
        leases = []
        while await self.queued():
            leases.append(await self.wire.lease())
            await self.finish(leases[-1])
        return leases

    async def queued(self):
        await self.bench.settle()
        async with self.bench.database.read() as tx:
            return await overview.open_jobs(tx, self.bench.project.repo.id, "queued")

    async def push(self, files, branch="main", **options):
        sha = await self.bench.maintainer.push(branch, files, **options)
        await self.bench.settle()
        return sha

    async def merge(self, files, method="merge"):
        """Open a pull request, test it and merge it. Return its number and the branch's new head."""
        number = await self.bench.pull(files)
        await self.work()
        merged = await self.bench.maintainer.request(
            "PUT", f"/pulls/{number}/merge", {"merge_method": method}
        )
        await self.work()
        return number, merged["sha"]

    async def a_day_later(self):
        self.bench.skip(24 * 3600)
        await self.wire.hello()
        return await self.work()

    async def conclusion(self, sha):
        check = await self.bench.check(sha)
        return check and check.conclusion

    async def issue(self):
        await self.bench.settle()
        (only,) = await self.bench.maintainer.issues("all")
        return only


@contextlib.asynccontextmanager
async def open_scene(hub, folder, **settings):
    """Yield a scene whose first full run has passed."""
    async with open_site(hub, folder, WATCHED, **settings) as bench:
        scene = Scene(bench, await bench.wire())
        (first,) = await scene.work()
        assert first.spec.selection.everything
        assert await scene.conclusion(first.source.head) == "success"
        yield scene

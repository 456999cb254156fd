"""Pushes, commands, results and faults in a random order. The state converges, and no green is false."""

import asyncio
import contextlib
import os
import random
import time

import aiohttp
import pytest

from kernelgate.model.protocol import Ending
from kernelgate.model.results import AnyReport
from tests.support.bench import CONFIG, CPU, FILES, GPU, ONE, TWO, Wire, report_of
from tests.support.hub import create_project, eventually
from tests.support.processes import deploy

STEPS = 40
TWO_DEVICES = """
suites:
  unit: {type: pytest, root: tests, devices: [cpu, gpu]}
trust: {commands_per_hour: 1000}
"""
REQUIRED = {(device.id, test) for device in (CPU, GPU) for test in (ONE, TWO)}
COMMANDS = [
    "/retest",
    "/retest failed",
    "/retest device=cpu",
    "/retest test=*one",
    "/cancel",
    "/urgency high",
]


class Fleet:
    """Runners that stream, fail, leave tests out, fall sick and vanish, until they are told to behave."""

    def __init__(self, seed):
        self.chance, self.behaving = random.Random(seed), False
        self.passes = []

    async def serve(self, wire):
        while True:
            with contextlib.suppress(aiohttp.ClientError):  # The bot was killed.
                if lease := await wire.poll():
                    await self._work(wire, lease)
            await asyncio.sleep(0.05)

    def _choose(self, usual, *mishaps):
        return usual if self.behaving or self.chance.random() < 0.7 else self.chance.choice(mishaps)

    async def _work(self, wire, lease):
        tests = list(filter(lease.spec.share(), (ONE, TWO)))
        planned = report_of(dict.fromkeys(tests, "passed")).planned
        await wire.send(lease, AnyReport(planned=planned))
        for test in tests:
            if status := self._choose("passed", "failed", "crashed", "skipped", None):
                if status == "passed":
                    self.passes.append((lease.source.head, wire.device.id, test, time.time()))
                await wire.send(lease, AnyReport(results=report_of({test: status}).results))
        if ending := self._choose(Ending.DONE, Ending.DEVICE_SICK, Ending.GAVE_BACK, None):
            await wire.send(lease, AnyReport(compared=True, base_planned=planned), ending)


class Crowd:
    """People at work on two pull requests, and the faults that they meet."""

    def __init__(self, site, seed):
        self.site, self.chance = site, random.Random(seed)
        self.hub, self.person = site.project.hub, site.project.maintainer
        self.branches, self.paused = {}, {}

    async def _push(self, branch):
        await self.person.push(
            branch, {"tests/test_a.py": f"{FILES['tests/test_a.py']}# {self.chance.random()}\n"}
        )

    async def open(self, branch):
        await self._push(branch)
        self.branches[await self.person.open_pull(branch)] = branch

    async def resume(self, number):
        how = self.paused.pop(number)
        await (self.person.reopen(number) if how == "closed" else self.person.set_draft(number, False))

    async def act(self):
        number = self.chance.choice(list(self.branches))
        action = self.chance.choice(["push"] * 3 + ["command"] * 4 + ["closed", "draft"])
        if number in self.paused:
            await self.resume(number)
        elif action == "push":
            await self._push(self.branches[number])
        elif action == "command":
            await self.person.comment(number, self.chance.choice(COMMANDS))
        else:
            self.paused[number] = action
            await (self.person.close(number) if action == "closed" else self.person.set_draft(number, True))

    async def disturb(self):
        faults, webhooks = self.hub.faults, self.hub.webhooks
        match self.chance.randrange(8):
            case 0:
                faults.fail(self.chance.choice(["GET", "POST", "PATCH"]))
            case 1:
                faults.after_write("POST|PATCH", self.chance.choice(["check-runs", "comments"]))
            case 2:
                webhooks.drop(logged=self.chance.random() < 0.5)
            case 3:
                webhooks.hold()
            case 4:
                webhooks.release(self.chance.shuffle)
            case 5:
                for delivery in list(webhooks.log)[-3:]:
                    webhooks.repeat(delivery)
            case 6:
                self.hub.expire_tokens()
            case 7:
                self.site.bots[0].kill()
                await self.site.start_bot()

    async def calm_down(self):
        self.hub.faults.clear()
        self.hub.webhooks.stop_dropping()
        self.hub.webhooks.release()
        for number in list(self.paused):
            await self.resume(number)

    async def settled(self):
        """The heads' checks, once none is pending anywhere and each has one comment that agrees with it."""
        checks = []
        for number in self.branches:
            head = await self.person.head_sha(number)
            check = await self.person.check(head)
            comments = [each.body for each in await self.person.comments(number) if "Commit `" in each.body]
            if not (
                check
                and len(comments) == 1
                and comments[0].startswith(check.summary)
                and head[:7] in comments[0]
            ):
                return None
            checks.append(check)
        return all(run.conclusion for run in self.site.project.repo.check_runs.values()) and checks


@pytest.mark.parametrize("seed", range(int(os.environ.get("KERNELGATE_TEST_SEEDS", "1"))))
async def test_the_state_converges_and_green_means_that_every_required_test_passed(
    hub, database_url, tmp_path, seed
):
    project = await create_project(hub, FILES | {CONFIG: TWO_DEVICES})
    seed = f"{seed} {database_url.partition(':')[0]}"
    async with deploy(project, tmp_path, database_url) as site, asyncio.TaskGroup() as group:
        await site.start_bot()
        fleet, crowd = Fleet(seed), Crowd(site, seed)
        wires = [Wire(hub.session, site.url, await site.token(), device) for device in (CPU, GPU)]
        serving = [group.create_task(fleet.serve(wire)) for wire in wires]
        for branch in ("first", "second"):
            await crowd.open(branch)
        for _ in range(STEPS):
            await (crowd.act() if crowd.chance.random() < 0.6 else crowd.disturb())
            await asyncio.sleep(crowd.chance.choice([0, 0, 0.05, 0.3]))

        fleet.behaving = True
        await crowd.calm_down()
        await eventually(crowd.settled)

        async def all_green():
            checks = await crowd.settled()
            return checks and all(check.conclusion == "success" for check in checks)

        await eventually(site.has_every_event)
        for number in crowd.branches:
            await project.maintainer.comment(number, "/retest")
        await eventually(all_green)
        for task in serving:
            task.cancel()

    greens = [
        each
        for each in hub.requests
        if each.method != "GET" and "/check-runs" in each.path and each.body.get("conclusion") == "success"
    ]
    assert greens
    for green in greens:
        check = project.repo.check_runs.get(int(green.path.partition("/check-runs/")[2] or 0))
        sha = check.suite.commit.sha if check else green.body["head_sha"]
        passed = {(device, test) for head, device, test, at in fleet.passes if head == sha and at < green.at}
        assert passed == REQUIRED

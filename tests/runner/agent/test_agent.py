"""The agent, with real git and the real sandbox. A script stands where the suite would run."""

import asyncio
import logging
from contextlib import asynccontextmanager
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelgate.engine.run import Purpose
from kernelgate.engine.scopes import head_scope
from kernelgate.errors import KernelgateError
from kernelgate.model.jobs import TestSpec
from kernelgate.model.protocol import Ending, Update
from kernelgate.model.results import ListedTest, Result, Status, TestReport
from kernelgate_runner.agent.loop import Shutdown, run_agent
from kernelgate_runner.agent.uplink import Outbox
from kernelgate_runner.environments.sandbox import sandbox_problem
from kernelgate_runner.processes.racing import running
from kernelgate_runner.redaction import redact
from kernelgate_runner.settings import RunnerSettings
from tests.runner.agent.loopback_bot import JOB_TOKEN, RUNNER_TOKEN, until
from tests.runner.sleepers import Sleeper
from tests.support.needs import need_program
from tests.support.repos import Repo


async def run_scripts(spec, hints, environment, emit):
    """Runs `job.sh` on each side that the lease has, and reports its output."""
    for side in ("head", "base"):
        try:
            checkout = await environment.checkout(side)
        except KernelgateError:
            break
        emit(TestReport(planned=(ListedTest(id=side),)))
        done = await checkout.launcher.run(["sh", "job.sh"], cwd=checkout.root, env={}, timeout=120)
        emit(TestReport(results=(Result(id=side, status=Status.PASSED, log=done.output),)))
        if done.exit_code and await environment.check_health():
            return Ending.DEVICE_SICK
    return Ending.DONE


class Lab:
    def __init__(self, bot, folder):
        self.bot = bot
        self.repo = Repo(folder / "host/acme/kernels")
        self.work = folder / "work"
        self.flags = folder / "flags"
        self.flags.mkdir()
        (self.flags / "version").write_text("1.0\n")
        self.shutdown = Shutdown()

    def device(self, **more):
        health = f"! cat {self.flags}/sick 2>/dev/null"
        return {"health": health, "version": f"cat {self.flags}/version", "paths": [self.flags], **more}

    def offer(self, script, base=None, **options):
        base = base and self.repo.commit({"job.sh": base})
        return self.bot.offer(self.repo.commit({"job.sh": script}), base, **options)

    def held(self, **options):
        """A job that lasts until the flag `go` appears."""
        return self.offer(f"until test -e {self.flags}/go; do sleep 0.02; done; echo went", **options)

    async def started(self, lease):
        await until(lambda: self.bot.report(lease).planned)

    async def logs(self, lease):
        assert await self.bot.ending(lease) is Ending.DONE
        return [result.log for result in self.bot.report(lease).results]

    def agent(self, devices=None, sandbox=None, **options):
        settings = RunnerSettings(
            url=self.bot.url,
            work_dir=self.work,
            opencl={"enabled": False},
            devices=devices or {"gpu0": self.device()},
            sandbox=sandbox or {},
        )
        return run_agent(settings, RUNNER_TOKEN, shutdown=self.shutdown, **options)

    @asynccontextmanager
    async def serving(self, **options):
        async with running(self.agent(**options)) as task:
            yield task
            assert not task.done() or task.result() is None


async def sandbox_problem_if_off(settings):
    """Spares each agent its trial of bubblewrap, which its first health check uses anyway."""
    return None if settings.sandbox.enabled else await sandbox_problem(settings)


@pytest.fixture
def lab(bot, tmp_path, monkeypatch):
    need_program("bwrap")
    monkeypatch.setattr("kernelgate_runner.agent.lease.execute", run_scripts)
    monkeypatch.setattr("kernelgate_runner.agent.loop._PAUSE_SECONDS", 0.02)
    monkeypatch.setattr("kernelgate_runner.agent.loop.sandbox_problem", sandbox_problem_if_off)
    return Lab(bot, tmp_path)


async def test_head_and_base_cannot_see_each_other_and_nothing_is_left(lab):
    look = f'find {lab.work} "$XDG_CACHE_HOME" /tmp -name "*.mark" -printf "%f\\n" | sort -u'
    head = f'touch head.mark ~/head.mark /tmp/head.mark "$XDG_CACHE_HOME/head.mark"; {look}'
    lease = lab.offer(head, f"touch base.mark; {look}; ls {lab.work}; git log --format=%H")
    await lab.agent(once=True)
    assert await lab.logs(lease) == ["head.mark\n", f"base.mark\njobs\n{lease.source.base}\n"]
    assert list((lab.work / "jobs").iterdir()) == []


async def test_a_cache_serves_only_its_own_scope_and_a_branchs_pull_requests(lab):
    script = 'echo $(ls "$XDG_CACHE_HOME"); touch "$XDG_CACHE_HOME/{}"'
    scopes = {
        "main": head_scope(Purpose.BRANCH, "main", "main", trusted=True),
        "pull": head_scope(Purpose.CHANGE, "1", "main", trusted=True),
        "outsider": head_scope(Purpose.CHANGE, "2", "main", trusted=False),
        "unscoped": None,
    }
    leases = [lab.offer(script.format(name), scope=scopes[name]) for name in [*scopes, *scopes]]
    async with lab.serving():
        seen = [log.strip() for lease in leases for log in await lab.logs(lease)]
    assert seen == ["", "main", "main", "", "main", "main pull", "main outsider", ""]


async def test_tokens_are_redacted_from_reports(lab):
    lease = lab.offer(f"echo {JOB_TOKEN} {RUNNER_TOKEN} ghs_{'a' * 36} ghs_12_{'e.y-J_' * 9} highs_and_lows")
    await lab.agent(once=True)
    (log,) = await lab.logs(lease)
    assert log.split()[::2] == ["[redacted"] * 4 + ["highs_and_lows"]
    assert redact(f"test[ghp_{'a' * 36}]") != redact(f"test[ghp_{'b' * 36}]")


async def test_a_quiet_job_sends_heartbeats_and_outlasts_a_failing_bot(lab, monkeypatch):
    lease = lab.held()
    lab.bot.faults = [503, "drop", 502]
    monkeypatch.setattr("kernelgate_runner.agent.client._FIRST_PAUSE", 0.01)
    async with lab.serving():
        await lab.started(lease)
        await until(lambda: len(lab.bot.updates[lease.id]) >= 4)
        (lab.flags / "go").touch()
        assert await lab.logs(lease) == ["went\n"]
    sequences = [sequence for sequence, _ in lab.bot.attempts]
    assert sequences == [1, 1, 1, *range(1, len(sequences) - 2)]
    assert len(set(lab.bot.attempts[:4])) == 1


async def test_a_cancelled_job_is_killed_and_the_next_one_runs(lab):
    sleeper = Sleeper()
    cancelled, following = lab.offer(f"setsid {sleeper.command} & wait"), lab.offer("echo next")
    async with lab.serving():
        await until(sleeper.count)
        lab.bot.cancelled.add(cancelled.id)
        assert await lab.logs(following) == ["next\n"]
        assert sleeper.count() == 0


async def test_a_lease_that_cannot_be_read_does_not_stop_the_runner(lab, caplog):
    odd = lab.offer("true")
    lab.bot.queue = [(None, odd.model_copy(update={"seconds": float("inf")}))]
    async with lab.serving():
        assert await lab.logs(lab.offer("echo next")) == ["next\n"]
    assert "Lease.seconds" in caplog.text
    assert JOB_TOKEN not in caplog.text


async def test_a_revoked_token_ends_the_runner_and_its_job(lab):
    sleeper = Sleeper()
    lab.offer(sleeper.command)
    async with running(lab.agent(devices={"a": lab.device(), "b": lab.device()})) as agent:
        await until(sleeper.count)
        lab.bot.refusal = (401, "it was revoked")
        with pytest.raises(KernelgateError, match="refused this runner's token: it was revoked"):
            await agent
    assert sleeper.count() == 0
    assert list((lab.work / "jobs").iterdir()) == []


async def test_devices_work_side_by_side_unless_they_are_one_piece_of_hardware(lab):
    devices = {"cuda": lab.device(hardware="card"), "cl": lab.device(hardware="card"), "other": lab.device()}
    async with lab.serving(devices=devices):
        await lab.started(first := lab.held(device="cuda"))
        waiting = lab.offer("echo at last", device="cl")
        assert await lab.logs(lab.offer("echo beside", device="other")) == ["beside\n"]
        await until(lambda: len(lab.bot.updates[waiting.id]) >= 3)
        assert not lab.bot.report(waiting).planned
        (lab.flags / "go").touch()
        assert await lab.logs(first) + await lab.logs(waiting) == ["went\n", "at last\n"]


async def test_two_runners_with_one_work_folder_take_turns_on_a_device(lab):
    async with lab.serving():
        await lab.started(first := lab.held())
        second = lab.held()
        async with lab.serving():
            await until(lambda: len(lab.bot.updates[second.id]) >= 3)
            assert not lab.bot.report(second).planned
            (lab.flags / "go").touch()
            assert await lab.logs(first) == await lab.logs(second) == ["went\n"]


async def test_a_sick_device_is_announced_for_as_long_as_its_runner_serves(lab, monkeypatch):
    monkeypatch.setattr("kernelgate_runner.agent.loop._REMINDER_SECONDS", 0.01)
    (lab.flags / "sick").write_text("fell off the bus")
    async with lab.serving() as serving:
        await until(lambda: len(lab.bot.hellos) >= 4)
        lab.shutdown.request()
        await serving
    assert all("fell off the bus" in hello.devices[0].sickness for hello in lab.bot.hellos)


async def test_a_sick_device_runs_nothing_until_it_passes_again(lab):
    resets = lab.flags / "resets"
    resets.touch()
    async with lab.serving(devices={"gpu0": lab.device(reset=f"echo $KERNELGATE_DEVICE >>{resets}")}):
        await until(lambda: lab.bot.polls)
        (lab.flags / "sick").write_text("fell off the bus")
        refused, later = lab.offer("echo ran"), lab.offer("echo later")
        assert await lab.bot.ending(refused) is Ending.GAVE_BACK
        assert lab.bot.report(refused) == TestReport()
        # A second reset follows a check that failed, after which a careless runner would have polled.
        await until(lambda: len(resets.read_text().split()) >= 2)
        assert len(lab.bot.polls) == 1
        (lab.flags / "sick").unlink()
        assert await lab.logs(later) == ["later\n"]
    health = [hello.devices[0].sickness for hello in lab.bot.hellos]
    assert health == [None, "the health command exited with 1: fell off the bus", None]
    assert set(resets.read_text().split()) == {"gpu0"}


async def test_a_job_that_needs_no_device_waits_for_neither_its_lock_nor_its_health(lab, monkeypatch):
    async with lab.serving():
        await lab.started(holder := lab.held())
        (lab.flags / "sick").touch()
        monkeypatch.setattr(TestSpec, "needs_device", False)
        lease = lab.offer("echo ran")
        await lab.agent(once=True)
        assert await lab.logs(lease) == ["ran\n"]
        assert not lab.bot.report(holder).results


async def test_a_device_that_falls_sick_in_a_job_is_reset(lab):
    lease = lab.offer(f"until test -e {lab.flags}/sick; do sleep 0.02; done; exit 1")
    async with lab.serving(devices={"gpu0": lab.device(reset=f"rm {lab.flags}/sick")}):
        await lab.started(lease)
        (lab.flags / "sick").touch()
        assert await lab.bot.ending(lease) is Ending.DEVICE_SICK
        await until(lambda: len(lab.bot.polls) == 2)
    assert [bool(hello.devices[0].sickness) for hello in lab.bot.hellos] == [False, True, False]


async def test_no_job_runs_under_the_name_of_a_replaced_driver(lab):
    async with lab.serving():
        await until(lambda: lab.bot.polls)
        (lab.flags / "version").write_text(" 2.0\r\nmore\n")
        assert await lab.bot.ending(lab.offer("true")) is Ending.GAVE_BACK
        await until(lambda: len(lab.bot.polls) == 2)
    assert [hello.devices[0].device.driver_version for hello in lab.bot.hellos] == ["1.0", "2.0"]
    assert lab.bot.polls[1].device.driver_version == "2.0"


async def test_without_the_sandbox_only_trusted_jobs_run(lab, caplog):
    outsider, trusted = lab.offer("echo ran", trusted=False), lab.offer("echo ran")
    for _ in range(2):
        await lab.agent(sandbox={"enabled": False}, once=True)
    assert await lab.bot.ending(outsider) is Ending.GAVE_BACK
    assert lab.bot.report(outsider) == TestReport()
    assert await lab.logs(trusted) == ["ran\n"]
    assert {message.sandboxed for message in (*lab.bot.hellos, *lab.bot.polls)} == {False}
    assert "only trusted authors'" in caplog.text


async def test_a_job_is_stopped_at_the_time_limit_with_a_problem(lab):
    lease = lab.held()
    await lab.agent(sandbox={"job_minutes": 0.002}, once=True)
    assert await lab.logs(lease) == []
    assert "limit of 0.002 minutes" in lab.bot.report(lease).problems[0].summary


async def test_a_fault_in_the_runner_is_reported_as_the_machines(lab, monkeypatch):
    async def broken(*_):
        raise RuntimeError("no such variant")

    monkeypatch.setattr("kernelgate_runner.agent.lease.execute", broken)
    lease = lab.offer("true")
    await lab.agent(once=True)
    (problem,) = lab.bot.report(lease).problems
    assert (problem.summary, problem.in_code) == ("The runner failed: RuntimeError: no such variant", False)


@pytest.mark.parametrize(("requests", "ending"), [(1, Ending.DONE), (2, Ending.GAVE_BACK)])
async def test_one_stop_request_drains_and_two_give_back(lab, requests, ending):
    lease = lab.held(device="busy")
    async with lab.serving(devices={"busy": lab.device(), "idle": lab.device()}) as agent:
        await lab.started(lease)
        for _ in range(requests):
            lab.shutdown.request()
        lab.offer("true", device="busy")
        if ending is Ending.DONE:
            (lab.flags / "go").touch()
        await asyncio.wait_for(agent, 60)
    assert await lab.bot.ending(lease) is ending
    assert len(lab.bot.queue) == 1


async def test_once_takes_one_job_for_all_devices_and_says_when_none_came(lab, caplog):
    caplog.set_level(logging.INFO)
    devices = {"a": lab.device(), "b": lab.device()}
    lab.offer("true", device="b"), lab.offer("true", device="a")
    await lab.agent(devices=devices, once=True)
    assert len(lab.bot.queue) == 1
    assert {record.job for record in caplog.records if hasattr(record, "job")} == {2}
    await lab.agent(devices=devices, only=["a"], once=True, poll_seconds=0.1)
    assert len(lab.bot.queue) == 1
    assert "no job came" in caplog.text
    (lab.flags / "sick").touch()
    with pytest.raises(KernelgateError, match=r"no device is healthy \(gpu0: the health command"):
        await lab.agent(once=True)


results = st.builds(
    lambda name, size: Result(id=name, status=Status.FAILED, log="é" * size),
    st.text('a"\\\0é😀', max_size=3),
    st.sampled_from([0, 50]),
)
pieces = st.builds(
    TestReport, results=st.lists(results, max_size=4), compared=st.booleans(), unreached=st.just(("a",))
)


@given(st.lists(pieces, max_size=4))
def test_updates_are_small_and_add_up_to_the_report(sent):
    outbox, bodies = Outbox(), []
    for piece in sent:
        outbox.add(piece)
    with patch("kernelgate_runner.agent.uplink.BATCH_BYTES", 1000):
        while outbox.size or not bodies:
            bodies.append(outbox.take(len(bodies) + 1, Ending.DONE))
    updates = [Update.model_validate_json(body) for body in bodies]
    assert max(map(len, bodies)) < 1300
    assert TestReport.joined(update.report for update in updates) == TestReport.joined(sent)
    assert [update.ending for update in updates] == [None] * (len(updates) - 1) + [Ending.DONE]


def test_a_name_that_is_not_utf8_still_reaches_the_bot():
    outbox = Outbox()
    outbox.add(TestReport(planned=(ListedTest(id="caf\udce9.cl"),)))
    assert Update.model_validate_json(outbox.take(1, None)).report.planned[0].id == "caf?.cl"

import asyncio
import json
import subprocess

from hypothesis import given
from hypothesis import strategies as st

from kernelgate.config.models import Config, DeviceRule, Suite
from kernelgate.engine.plan.model import PlannedJob
from kernelgate.engine.state import RunState
from kernelgate.model.jobs import Cell, Selection, TestSpec
from kernelgate.model.protocol import CAPABILITIES, Ending, Hello, Update
from kernelgate.model.results import AnyReport, Result
from kernelgate_bot.scheduler.leases import MOST_ATTEMPTS
from kernelgate_bot.scheduler.queue import HEAD_START, ranked
from kernelgate_bot.scheduler.sharding import split
from kernelgate_bot.store.rows import CellHistory, StoredRun, Urgency
from tests.support.bench import ALREADY_FAILING, FAILING, ONE, PASSING, TWO, Wire, report_of
from tests.support.repos import kernelgate

SPEC = TestSpec(
    cell=Cell("unit", "cpu", "default"),
    suite=Suite(type="lit", root="t"),
    selection=Selection(everything=True),
)


async def test_runners_are_added_listed_and_revoked_from_the_command_line(bench, tmp_path):
    async def runners(*args):
        return await asyncio.to_thread(
            kernelgate, "runners", *args, env={"DATABASE_URL": f"sqlite:///{tmp_path}/bot.db"}
        )

    wire = Wire(
        bench.hub.session, bench.url, (await runners("add", "lab", "--repo", "acme/kernels")).stdout.strip()
    )
    assert (await wire.hello())[0] == 200

    (listed,) = json.loads((await runners("list", "--json")).stdout)["runners"]
    assert (listed["name"], listed["repositories"], listed["devices"][0]["state"]) == (
        "lab",
        ["acme/kernels"],
        "online",
    )
    assert (await runners("revoke", "lab")).returncode == 0
    assert (await wire.hello())[0] == 401


async def test_another_protocol_version_and_a_bad_body_are_told_why(bench):
    wire = await bench.wire()

    status, body = await wire.post("/hello", Hello(devices=[], sandboxed=True), version=99)
    assert status == 426
    assert "protocol 1 and the runner 99" in json.loads(body)["error"]
    status, body = await wire.post("/leases", b'{"sandboxed": true}')
    assert (status, json.loads(body)) == (400, {"error": "device: Field required"})


async def test_a_leases_token_reads_the_repository_and_can_do_nothing_else(bench, repo):
    number = await bench.pull()
    source = (await (await bench.wire()).lease()).source
    url = source.clone_url.replace("://", f"://x-access-token:{source.token}@")

    await asyncio.to_thread(repo.git, "fetch", url, source.head)
    push = ["git", "-C", repo.path, "push", url, f"{source.head}:refs/heads/stolen"]
    assert (await asyncio.to_thread(subprocess.run, push, capture_output=True)).returncode != 0
    comments = f"{bench.hub.api}/repos/acme/kernels/issues/{number}/comments"
    async with bench.hub.session.post(
        comments, json={"body": "x"}, headers={"Authorization": f"Bearer {source.token}"}
    ) as reply:
        assert reply.status == 403


async def test_an_expired_lease_goes_to_another_runner(bench):
    silent, other = await bench.wire(), await bench.wire()
    number = await bench.pull()
    lease = await silent.lease()
    await silent.send(lease, AnyReport(planned=PASSING.planned, results=PASSING.results[:1]))
    await bench.settle()

    bench.skip(bench.bot.services.settings.lease_seconds + 1)

    assert (await other.work(FAILING)).job == lease.job
    assert await silent.send(lease, PASSING, Ending.DONE) == 410
    assert (await bench.check(number)).title == "1 of 2 tests failed"


async def test_a_repeated_update_counts_once_and_a_missing_one_voids_the_attempt(bench):
    wire, intruder = await bench.wire(), await bench.wire()
    number = await bench.pull()
    lease = await wire.lease()
    assert await intruder.send(lease, PASSING, Ending.DONE) == 410
    gap = Update(sequence=2, report=PASSING, ending=Ending.DONE)
    assert (await wire.post(f"/leases/{lease.id}/updates", gap))[0] == 410

    lease = await wire.lease()
    for update in (Update(sequence=1, report=FAILING), Update(sequence=2, ending=Ending.DONE)):
        for _ in range(2):
            assert (await wire.post(f"/leases/{lease.id}/updates", update))[0] == 204
    assert (await bench.check(number)).title == "1 of 2 tests failed"


async def test_a_sick_device_hands_on_the_rest_and_only_the_culprit_fails(bench):
    sick, well = await bench.wire(), await bench.wire()
    number = await bench.pull()
    hung = AnyReport(planned=PASSING.planned, results=[Result(id=ONE, status="timed_out")])
    await sick.send(await sick.lease(), hung, Ending.DEVICE_SICK)

    assert (await well.work(report_of({TWO: "passed"}))).spec.exclude == (ONE,)

    assert "❌ 1 timed out, 1 passed" in await bench.comment(number)


async def test_a_job_that_sickens_every_device_is_given_up(bench):
    wire = await bench.wire()
    number = await bench.pull()
    for _ in range(MOST_ATTEMPTS):
        await wire.send(await wire.lease(), AnyReport(planned=PASSING.planned), Ending.DEVICE_SICK)

    assert (await bench.check(number)).conclusion == "failure"
    assert "runners kept failing" in await bench.comment(number)


async def test_durations_and_base_results_reach_later_jobs_and_a_long_one_is_split(bench):
    first, second = [await bench.wire(capabilities=CAPABILITIES) for _ in range(2)]
    other = "tests/test_b.py::test_other"
    both = {"tests/test_a.py": "def test_one(): 1\n", "tests/test_b.py": "def test_other(): 1\n"}
    await bench.pull(both)
    report = report_of({ONE: "passed", other: "passed"})
    slow = tuple(Result(id=test, status="passed", seconds=600) for test in (ONE, other))
    await first.work(report.model_copy(update={"results": slow, "base_results": ALREADY_FAILING.results[:1]}))

    number = await bench.pull(both)

    rest, share = await first.work(report_of({ONE: "passed"})), await second.lease()
    assert (rest.spec.exclude, share.spec.only) == ((other,), (other,))
    assert rest.hints.seconds == {ONE: 600, other: 600}
    assert [(each.id, each.status) for each in rest.hints.base_results] == [(ONE, "failed")]
    assert (await bench.check(number)).status == "in_progress"
    await second.send(share, report_of({other: "passed"}), Ending.DONE)
    assert (await bench.check(number)).title == "2 tests passed"

    first.device = first.device.model_copy(update={"driver_version": "3.1"})
    await bench.say(number, "/retest")
    assert (await first.lease()).hints.base_results == ()


@given(st.dictionaries(st.text("abc", min_size=1), st.floats(0, 900)), st.floats(0, 500), st.integers(0, 9))
def test_every_test_falls_to_exactly_one_share_and_each_share_pays_for_its_setup(seconds, setup, idle):
    history = CellHistory(
        setup_seconds=setup, tests={test: {"seconds": each} for test, each in seconds.items()}
    )

    shares = split(SPEC, history, idle)

    assert len(shares) <= max(1, idle)
    assert len(shares) == 1 or sum(seconds.values()) / len(shares) >= 2 * setup * 0.999
    for test in (*seconds, "never seen"):
        assert sum(share.share()(test) for share in shares) == 1


def test_the_tests_of_a_file_stay_in_one_share():
    tests = {
        f"{file}::test_{n}": {"seconds": 600, "path": file} for file in ("a.py", "b.py") for n in range(3)
    }

    shares = split(
        SPEC.model_copy(update={"suite": Suite(type="pytest", root=".")}), CellHistory(tests=tests), 6
    )

    assert sorted(sorted(filter(share.share(), tests)) for share in shares) == [[*tests][:3], [*tests][3:]]


def ranks(count, urgency, now=0):
    run = StoredRun(
        kind="pull",
        repository_id=1,
        subject="1",
        head_sha="",
        base_ref="",
        base_sha="",
        created_at=0,
        config=Config(suites={}),
    )
    planned = [PlannedJob(spec=SPEC, device=DeviceRule(match="cpu"))] * count
    return [job.rank for job in ranked(RunState(run, [], now), planned, urgency)]


def test_a_small_pull_request_gets_in_between_the_jobs_of_a_large_one():
    large, (small,) = ranks(20, Urgency.NORMAL), ranks(1, Urgency.NORMAL)

    assert large[0] <= small < large[1]


def test_a_job_that_has_waited_a_day_passes_the_most_urgent_newcomer():
    (old,) = ranks(1, Urgency.LOW)
    assert ranks(1, Urgency.BLOCKER)[0] < old

    assert old < ranks(1, Urgency.BLOCKER, now=HEAD_START[Urgency.BLOCKER] + 1)[0]

import time
from dataclasses import replace

from kernelgate_bot.store import tracking
from kernelgate_bot.tracking.polling import LOOK_UPS_PER_PASS
from kernelgate_bot.tracking.scanning import rescan
from tests.bot.tracking.scenes import OFF, disabled, own, push, section, sweep
from tests.support.bench import CONFIG, FILES, SUITE, open_bench
from tests.support.hub import create_project, eventually

CLEARED = "Blocker cleared"


async def test_a_blocker_that_closes_gets_one_comment_and_reopening_withdraws_it(bench):
    assert await own(bench) == []
    number = await bench.maintainer.open_issue("NaN is wrong")
    await push(bench, {OFF: disabled(test_nan=f"#{number}", test_inf=f"#{number}", test_other=None)})
    assert "test_nan" in await section(bench, "Waiting")
    assert "test_other" in await section(bench, "No blocker")
    assert await bench.bot_comments(number) == []

    bench.hub.faults.after_write("POST", f"/issues/{number}/comments")
    await bench.maintainer.close(number)
    (comment,) = await eventually(lambda: bench.bot_comments(number))
    assert comment.body.startswith("This is closed as completed, and it still disables 2 tests")
    assert "`test_nan` in `tests/test_off.py`" in comment.body
    assert "test_other" not in comment.body
    assert "test_nan" in await eventually(lambda: section(bench, CLEARED))
    writes = len(bench.project.app_writes())
    await sweep(bench)
    assert len(bench.project.app_writes()) == writes

    await bench.maintainer.reopen(number)
    (withdrawn,) = await bench.bot_comments(number)
    assert (withdrawn.id, withdrawn.body[:17]) == (comment.id, "This was reopened")
    assert await section(bench, CLEARED) == ""

    await bench.maintainer.close(number, "not_planned")
    (again,) = await bench.bot_comments(number)
    assert again.id == comment.id
    assert "closed as not planned" in again.body
    assert "closed as not planned" in await section(bench, "Waiting")


async def test_an_issue_closed_just_before_its_marker_is_scanned_still_gets_the_comment(bench):
    number = await bench.maintainer.open_issue("NaN is wrong")
    await bench.maintainer.close(number)
    await bench.settle()

    await push(bench, {OFF: disabled(test_nan=f"#{number}")})

    (comment,) = await bench.bot_comments(number)
    assert "test_nan" in comment.body


async def test_installing_on_5000_markers_makes_one_issue_and_no_other_write(hub, tmp_path):
    project = await create_project(hub, FILES)
    closed = [await project.maintainer.open_issue("Old") for _ in range(3)]
    for number in closed:
        await project.maintainer.close(number)
    lines = [
        f"// XFAIL: *\n// XFAIL-TRACKER: acme/kernels#{closed[n % 3] if n % 2 else 1000 + n}\n"
        for n in range(5000)
    ]
    await project.maintainer.push(
        "main", {f"tests/t{n}.cpp": "// RUN: true\n" + "".join(lines[n::250]) for n in range(250)}
    )

    async with open_bench(hub, tmp_path, project=project) as bench:
        await sweep(bench)
        (issue,) = await own(bench)

    assert issue.body.startswith("250 tests are disabled on `main`.")
    assert len(issue.body.splitlines()) < 50
    assert len(issue.body.encode()) < 65_536
    assert [(it.method, it.path.rpartition("/")[2]) for it in project.app_writes()] == [("POST", "issues")]
    asked = [it for it in hub.requests if it.kind == "installation" and "/issues/" in it.path]
    assert 0 < len(asked) <= 3 * LOOK_UPS_PER_PASS


async def test_a_repository_without_webhooks_is_polled_conditionally_and_an_outage_forgets_nothing(
    hub, tmp_path
):
    upstream = await hub.create_repo("upstream/driver")
    project = await create_project(hub, {**FILES, OFF: disabled(test_nan="upstream/driver#1")})
    reporter = hub.person(project.account("outsider"), upstream)
    await reporter.open_issue("NaN is wrong")

    def polls(status):
        return [it for it in hub.requests if it.path.endswith("driver/issues/1") and it.status == status]

    async with open_bench(hub, tmp_path, project=project, sweep_seconds=1) as bench:
        await eventually(lambda: polls(304))
        await reporter.close(1)
        assert "test_nan" in await eventually(lambda: section(bench, CLEARED))

        hub.faults.fail("GET", "driver/issues/1", count=float("inf"))
        await eventually(lambda: polls(502))
        assert "closed as completed" in await section(bench, CLEARED)
    assert await reporter.comments(1) == []


async def test_nothing_private_shows_in_a_public_repository(bench):
    hub, public = bench.hub, bench.project
    private = await create_project(hub, name="acme/secret", private=True, app=public.app)
    await private.maintainer.open_issue("Secret title")
    await private.maintainer.open_issue("Another")
    await public.maintainer.open_issue("Public")
    await private.maintainer.push("main", {OFF: disabled(test_secret="acme/kernels#1", test_own="#2")})
    await push(bench, {OFF: disabled(test_open="acme/secret#1")})

    await private.maintainer.close(1)
    await private.maintainer.close(2)
    await public.maintainer.close(1)

    assert await bench.bot_comments(1) == []
    assert "unreadable" in await section(bench, "Waiting")
    (told,) = await private.maintainer.comments(2)
    assert "test_own" in told.body
    assert f"{CLEARED} (2)" in (await private.maintainer.issues())[0].body


async def test_a_blocker_in_a_sister_repository_wakes_this_one_and_is_told(bench):
    sister = await create_project(bench.hub, name="acme/runtime", app=bench.project.app)
    await sister.maintainer.open_issue("NaN is wrong")
    await push(bench, {OFF: disabled(test_nan="Acme/Runtime#1")})

    await sister.maintainer.close(1)

    assert "test_nan" in await section(bench, CLEARED)
    (comment,) = await sister.maintainer.comments(1)
    assert "1 test in `acme/kernels`" in comment.body


async def test_markers_keep_their_age_when_lines_move_and_need_no_valid_config(bench):
    async def stored():
        async with bench.database.read() as tx:
            groups = await tracking.by_blocker(tx, bench.project.repo.id)
            counts = [each.disabled for each in await tracking.counts(tx, bench.project.repo.id)]
        return {
            (g.blocker and g.blocker.state, m.tracked.marker.test): m.tracked
            for g in groups
            for m in g.markers
        }, counts

    latin = b"// RUN: true\n// XFAIL: *\n// caf\xe9 @maintainer\n"
    await push(
        bench,
        {OFF: disabled(test_a=None, test_b="2020-01-01"), "tests/l.cpp": latin, "tests/\udce9.cpp": latin},
    )
    before, _ = await stored()
    moved_at = time.time()

    await push(bench, {OFF: "# Moved\n" + disabled(test_a="ACME-1"), CONFIG: "suites: ["})

    after, counts = await stored()
    assert list(before) == [("date_passed", "test_b"), (None, "tests/l.cpp"), (None, "test_a")]
    assert after["outside", "test_a"].first_seen == before[None, "test_a"].first_seen < moved_at
    assert counts == [0, 3, 2]
    assert "its name is not" in (await own(bench))[0].body


async def test_the_tracking_issue_is_made_once_left_alone_when_closed_and_replaced_when_deleted(bench):
    fault = bench.hub.faults.after_write("POST", "/issues")
    await push(bench, {OFF: disabled(test_a=None)})
    await sweep(bench)
    (issue,) = await own(bench)
    assert fault.hits == 1

    await bench.maintainer.close(issue.number)
    await push(bench, {OFF: disabled()})
    assert [(each.state, each.body) for each in await own(bench)] == [("closed", issue.body)]

    await bench.maintainer.reopen(issue.number)
    await sweep(bench)
    assert (await own(bench))[0].body.startswith("No test is disabled")

    bench.hub.delete_issue(bench.project.repo, issue.number)
    await push(bench, {OFF: disabled(test_b=None)})
    assert "test_b" in await section(bench, "No blocker")


async def test_a_private_repository_keeps_no_title_from_another_and_forgets_all_as_it_turns_public(bench):
    async def known():
        async with bench.database.read() as tx:
            groups = await tracking.by_blocker(tx, private.repo.id)
        return [(g.blocker.state, g.blocker.title, g.markers[0].tracked.stage) for g in groups]

    private, secret = [
        await create_project(bench.hub, name=name, private=True, app=bench.project.app)
        for name in ("acme/private", "acme/secret")
    ]
    await private.maintainer.open_issue("Own title")
    await secret.maintainer.close(await secret.maintainer.open_issue("Secret title"))
    await private.maintainer.push("main", {OFF: disabled(test_a="acme/secret#1", test_b="#1")})
    await bench.settle()
    assert await known() == [("completed", "", "cleared"), ("open", "Own title", "waiting")]

    github = await bench.bot.services.github(private.repo.id)
    await rescan(bench.bot.services, replace(github, repo=github.repo.model_copy(update={"private": False})))

    assert await known() == [("not_checked", "", "waiting")] * 2


async def test_a_broken_config_does_not_change_which_issue_a_number_means(bench):
    await bench.maintainer.close(await bench.maintainer.open_issue("Unrelated"))
    await push(bench, {CONFIG: SUITE + "disabled: {tracker: upstream/driver}\n", OFF: disabled(test_a="#1")})

    await push(bench, {CONFIG: "suites: ["})

    assert "upstream/driver#1" in await section(bench, "Waiting")
    assert await bench.bot_comments(1) == []

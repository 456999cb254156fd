# ruff: noqa: F811
import math
from dataclasses import replace
from datetime import date

import aiohttp
import pytest
from gidgethub.aiohttp import GitHubAPI
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from kernelgate.disabled.blockers.closing import closing_references
from kernelgate.disabled.blockers.lookup import graphql_endpoint, look_up, look_up_all
from kernelgate.disabled.blockers.parse import OutsideKey, Reference, parse_blocker
from kernelgate.disabled.blockers.state import BlockerStatus, State
from kernelgate.disabled.blockers.statuses import BlockerContext, blocker_statuses, is_cleared
from kernelgate.disabled.blockers.versions import parse_version
from kernelgate.disabled.markers.scan import ScanSettings, scan_file
from kernelgate.model.jobs import Device
from kernelgate.model.markers import Kind, Marker, Scope
from tests.support.hub import hub, project  # noqa: F401

TODAY = date(2026, 6, 15)


def marker(*blockers, on=""):
    return Marker("t.py", 1, 1, "test", Kind.DISABLED, "pytest-mark-disabled", Scope.TEST, on, blockers)


def device(driver, version, kind="cpu"):
    return Device(id=driver, name=driver, driver=driver, driver_version=version, features=(driver, kind))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("acme/gpu.js#12", Reference("acme/gpu.js", 12)),
        ("acme/.github#3", Reference("acme/.github", 3)),
        ("#12", Reference("", 12)),
        (" 2026-02-28 ", date(2026, 2, 28)),
        *((text, OutsideKey(text)) for text in ("ACME-123", "2026-02-30", "acme/..#1", "pocl >= soon")),
    ],
)
def test_blockers_are_told_apart(text, expected):
    assert parse_blocker(text) == expected


@pytest.mark.parametrize(
    ("blocker", "reported", "reached"),
    [
        ("pocl >= 3.1", "3.0-rc2", False),
        ("pocl >= 3.1", "3.1+debian", True),
        ("PoCL>=3.0", "3.0-rc2", False),
        ("pocl >= 3.0-rc2", "3.0-RC10", True),
        ("pocl >= 3.1.0", "3.1", True),
        ("pocl > 3.1", "3.1+debian", False),
        ("pocl >= 3.9", "3.10", True),
        ("pocl >= 3.1", "unknown", False),
        ("intel >= 2024.18", "2024.18.7.0.11_160000", True),
        ("intel >= 2024.18", "2024.16.1.0.27_160000.xmain-hotfix", False),
        ("oclgrind >= 21.10", "Oclgrind 21.10", True),
        ("nvidia >= 535.104.5", "535.104.05", True),
        ("nvidia >= 535.104.12", "535.104.05", False),
    ],
)
def test_real_driver_versions_are_ordered(blocker, reported, reached):
    assert parse_blocker(blocker).is_reached_by(reported) is reached


@given(st.lists(st.integers(0, 9999), min_size=1, max_size=5), st.integers(0, 99))
def test_a_candidate_lies_between_its_release_and_the_one_before(numbers, candidate):
    before, release = (".".join(map(str, [*numbers[:-1], numbers[-1] + step])) for step in (0, 1))
    assert parse_version(before) < parse_version(f"{release}-rc{candidate}") < parse_version(release)


@pytest.mark.parametrize(
    ("on", "devices", "state"),
    [
        ("pocl", [device("pocl", "3.1+debian"), device("nvidia", "1.0", "gpu")], State.DRIVER_REACHED),
        ("pocl", [device("pocl", "3.1+debian"), device("pocl", "3.0-rc2")], State.DRIVER_NOT_REACHED),
        ("", [device("pocl", "3.1"), device("nvidia", "535.1", "gpu")], State.DRIVER_NOT_REACHED),
        ("ze_debug4", [device("pocl", "3.1")], State.DRIVER_REACHED),
        ("gpu", [device("pocl", "3.1")], State.NO_RUNNER),
        ("pocl", [], State.NO_RUNNER),
        ("pocl", None, State.NOT_CHECKED),
    ],
)
def test_a_driver_version_clears_only_when_every_device_concerned_has_it(on, devices, state):
    facts = BlockerContext(TODAY, devices=devices, variants=[["ze_debug4"]])
    assert [status.state for status in blocker_statuses(marker("pocl >= 3.1", on=on), facts)] == [state]


INTEL = "// REQUIRES-INTEL-DRIVER: lin: 26690"
SKIP = "@pytest.mark.skipif({}, reason='hangs')\ndef test_a(): f()"


@pytest.mark.parametrize(
    ("text", "devices", "states"),
    [
        (INTEL, [device("neo", "23.30.26918.9", "linux"), device("pocl", "3.1")], "driver_reached"),
        (INTEL, [device("neo", "23.22.26516.18", "linux")], "driver_not_reached"),
        (INTEL, [device("neo", "32.0.101.4943", "windows")], "no_runner"),
        (f"{INTEL}, win: 101.4943", [device("neo", "23.30.26918.9", "linux")], "driver_reached no_runner"),
        (f"{INTEL}, win: 101.4943", [device("neo", "32.0.101.4943", "windows")], "no_runner driver_reached"),
        (SKIP.format("driver < (2, 1)"), [device("pocl", "3.1"), device("neo", "23.1")], "driver_reached"),
        (
            SKIP.format("driver < (4, 0)"),
            [device("pocl", "3.1"), device("neo", "23.1")],
            "driver_not_reached",
        ),
        (SKIP.format("is_hip and driver < (2, 1)"), [device("pocl", "3.1")], "not_checked"),
    ],
)
def test_versions_that_the_scan_finds_are_compared_with_the_driver_they_mean(text, devices, states):
    (found,) = scan_file("a.cpp" if text.startswith("//") else "test_a.py", text.encode(), ScanSettings())
    assert [
        status.state for status in blocker_statuses(found, BlockerContext(TODAY, devices=devices))
    ] == states.split()


def test_a_marker_is_cleared_only_when_all_its_blockers_are():
    facts = BlockerContext(
        TODAY,
        {"acme/gpu#1": BlockerStatus("acme/gpu#1", State.MERGED)},
        [device("pocl", "3.1"), device("nvidia", "550", "gpu")],
    )

    def cleared(found):
        return is_cleared(found, blocker_statuses(found, facts))

    assert cleared(marker("Acme/GPU#1", "2026-06-14"))
    assert cleared(marker("pocl >= 3.1", "nvidia >= 535"))
    for waiting in ("2026-06-15", "ACME-1", "acme/gpu#2"):
        assert not cleared(marker("acme/gpu#1", waiting))
    assert not cleared(marker())
    assert not cleared(replace(marker("acme/gpu#1"), kind=Kind.INTENDED))


def test_each_state_has_its_own_wording_and_four_clear():
    assert len({state.wording for state in State}) == len(State)
    assert {s for s in State if s.cleared} == {"completed", "merged", "date_passed", "driver_reached"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Fixes #1, closes: Other/Repo#2 and RESOLVED GH-3.\r\nfix #1", ["a/b#1", "Other/Repo#2", "a/b#3"]),
        ("- **Fixes** https://github.com/c/d/issues/4#issuecomment-9", ["c/d#4"]),
        ("Fixes [the hang](https://github.com/c/d/issues/4)", ["c/d#4"]),
        ("Closes <https://github.com/c/d/issues/5>", ["c/d#5"]),
        ("Fixes #1 and #2; see #3; prefixes #4; fixing #5; fixes #6x", ["a/b#1"]),
        ("Fixes https://gitlab.example/c/d/issues/4", []),
        ("`fixes #1` <!-- fixes #2 --> fixes `#3`\n\n```\nfixes #4\n```\n\n    fixes #5", []),
        ("<!--\nFor example:\n\nFixes #1\n-->\nFixes #2", ["a/b#2"]),
    ],
)
def test_only_closing_keywords_in_prose_name_fixed_issues(text, expected):
    assert [str(found) for found in closing_references(text, "a/b")] == expected


def test_graphql_is_asked_on_the_same_server_as_rest():
    assert graphql_endpoint("https://git.example/api/v3/") == "https://git.example/api/graphql"
    assert graphql_endpoint("https://api.git.example") == "https://api.git.example/graphql"


def client(project, token=None):
    return GitHubAPI(project.hub.session, "tests", oauth_token=token, base_url=project.hub.api)


def own(number):
    return Reference("acme/kernels", number)


async def test_issues_and_pull_requests_report_how_they_ended(project):
    person, server = project.maintainer, project.hub
    opened, completed, dropped, deleted, reopened = [await person.open_issue(f"Bug {n}") for n in range(5)]
    for number, reason in ((completed, "completed"), (dropped, "not_planned"), (reopened, "completed")):
        await person.close(number, reason)
    await person.reopen(reopened)
    server.delete_issue(project.repo, deleted)
    for branch in ("merged", "unmerged"):
        await person.push(branch, {branch: "text"})
    merged, unmerged = [await person.open_pull(branch) for branch in ("merged", "unmerged")]
    await person.merge(merged)
    await person.close(unmerged)
    expected = {
        own(999): State.UNREADABLE,
        Reference("acme/absent", 1): State.UNREADABLE,
        Reference("", 1): State.UNREADABLE,
        own(opened): State.OPEN,
        own(completed): State.COMPLETED,
        own(dropped): State.NOT_PLANNED,
        own(deleted): State.DELETED,
        own(reopened): State.OPEN,
        own(merged): State.MERGED,
        own(unmerged): State.CLOSED_UNMERGED,
    }

    found = await look_up_all(client(project), expected)

    assert {reference: found[reference.key].state for reference in expected} == expected
    assert not any(status.transient for status in found.values())
    stored = TypeAdapter(dict[str, BlockerStatus])
    assert stored.validate_json(stored.dump_json(found)) == found


async def test_transfers_and_duplicates_are_followed_but_not_in_circles(project):
    person, server, repo = project.maintainer, project.hub, project.repo
    driver = await server.create_repo("acme/driver")
    moved, duplicate, first, second = [await person.open_issue(f"Bug {n}") for n in range(4)]
    await person.close(moved)
    original = server.transfer_issue(repo, moved, driver)
    server.mark_duplicate(repo, duplicate, driver, original)
    server.mark_duplicate(repo, first, repo, second)
    server.mark_duplicate(repo, second, repo, first)
    github = client(project, person.token)

    found = await look_up(github, own(moved))
    assert (found.repository, found.wording) == ("acme/driver", "moved to acme/driver#1: closed as completed")
    found = await look_up(github, own(duplicate), public_only=True)
    assert (found.title, found.wording) == ("Bug 0", "duplicate of acme/driver#1: closed as completed")
    assert (await look_up(github, own(first))).state is State.DUPLICATE
    assert (await look_up(client(project), own(duplicate))).state is State.DUPLICATE


async def test_a_private_repository_anywhere_on_the_way_reads_as_a_missing_one(project):
    person, server, repo = project.maintainer, project.hub, project.repo
    secret = await server.create_repo("acme/secret", private=True)
    server.add_collaborator(secret, project.account("maintainer"))
    insider = server.person(project.account("maintainer"), secret)
    closed, deleted, leaving = [await insider.open_issue("Unannounced chip") for _ in range(3)]
    await insider.close(closed)
    server.delete_issue(secret, deleted)
    server.transfer_issue(secret, leaving, repo)
    moved, duplicate = [await person.open_issue("Bug") for _ in range(2)]
    server.transfer_issue(repo, moved, secret)
    server.mark_duplicate(repo, duplicate, secret, closed)
    github = client(project, person.token)
    missing = await look_up(github, own(999), public_only=True)

    hidden = [own(moved), own(duplicate), *(Reference("acme/secret", n) for n in (closed, deleted, leaving))]
    for reference in hidden:
        assert await look_up(github, reference, public_only=True) == replace(missing, blocker=str(reference))
        assert (await look_up(github, reference)).state is not State.UNREADABLE


async def test_rate_limits_and_outages_are_unreadable_for_now(project):
    person, faults = project.maintainer, project.hub.faults
    number = await person.open_issue("Bug")
    await person.close(number)
    troubles = [
        lambda: faults.fail(count=math.inf),
        faults.primary_limit,
        lambda: faults.secondary_limit(retry_after=None),
        lambda: faults.secondary_limit(status=429),
    ]
    for trouble in troubles:
        trouble()
        found = await look_up(client(project), own(number))
        assert (found.state, found.transient) == (State.UNREADABLE, True)
        faults.clear()
    assert (await look_up(client(project, "expired"), own(number))).transient
    async with aiohttp.ClientSession() as session:
        assert (await look_up(GitHubAPI(session, "tests", base_url="http://127.0.0.1:9"), own(1))).transient
    assert (await look_up(client(project), own(number))).state is State.COMPLETED

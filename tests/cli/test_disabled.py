# ruff: noqa: F811
import asyncio
import subprocess
import sys

import pytest

from kernelgate_cli.disabled.github import scan_settings
from kernelgate_cli.project import open_project
from tests.support.hub import hub, project  # noqa: F401
from tests.support.repos import Repo, kernelgate, kernelgate_json


def lit(tracker, keyword="XFAIL", note="TRACKER"):
    return f"// RUN: true\n// {keyword}: gpu\n// {keyword}-{note}: {tracker}\n"


def commit_on(repo, day, files):
    repo.write(files)
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Change", f"--date={day}T12:00:00Z")


async def test_markers_are_grouped_by_blocker_and_check_fails_on_a_cleared_one(project, repo):
    person = project.maintainer
    fixed, waiting = [await person.open_issue(title) for title in ("Hangs \x1b[2J", "Wrong sum")]
    await person.close(fixed)
    repo.git("remote", "add", "origin", project.hub.clone_url(project.repo))
    repo.commit(
        {
            "fixed.cpp": lit(f"#{fixed}"),
            "both.cpp": lit(f"#{fixed} https://github.com/acme/kernels/issues/{waiting}"),
            "gone.cpp": lit("acme/absent#1"),
            "outside.cpp": lit("ACME-123"),
            "untracked.cpp": "// RUN: true\n// XFAIL: *\n",
            "intended.cpp": lit(f"see #{fixed}", "UNSUPPORTED", "INTENDED"),
            "guard.cpp": "// REQUIRES: aspect-fp64\n// RUN: true\n",
            "wide.cpp": "// XFAIL: *\n".encode("utf-16"),
        }
    )
    options = {
        "cwd": repo.path,
        "env": {"KERNELGATE_GITHUB_API": project.hub.api, "GITHUB_TOKEN": person.token},
    }
    project.hub.requests.clear()

    done = await asyncio.to_thread(kernelgate, "disabled", "--check", **options)

    assert done.returncode == 1
    assert [request.kind for request in project.hub.requests] == ["person"] * 3
    groups = [group.splitlines() for group in done.stdout.split("\n\n")]
    assert [(lines[0], [line.split()[0] for line in lines[1:]]) for lines in groups[:-1]] == [
        ("== Blocker cleared: 1 test ==", []),
        ('acme/kernels#1 "Hangs \\x1b[2J": CLEARED, closed as completed', ["fixed.cpp:2"]),
        ("== Waiting: 3 tests ==", []),
        ("ACME-123: tracked elsewhere, and cannot be checked", ["outside.cpp:2"]),
        ("acme/absent#1: unreadable, so its state is unknown (private or missing)", ["gone.cpp:2"]),
        ('acme/kernels#2 "Wrong sum": open', ["both.cpp:2"]),
        ("== No blocker: 1 test ==", []),
        ("  untracked.cpp:2  since today", []),
    ]
    assert "no longer waits for acme/kernels#1" in groups[5][1]
    assert "Left out: wide.cpp" in done.stdout

    await person.reopen(fixed)
    found = await asyncio.to_thread(kernelgate_json, "disabled", "--check", **options)
    by_path = {marker["path"]: marker for marker in found["markers"]}
    assert by_path["fixed.cpp"]["states"] == {"acme/kernels#1": "open"}
    assert [by_path[path]["kind"] for path in ("guard.cpp", "intended.cpp")] == ["guard", "intended"]
    assert [file["path"] for file in found["left_out"]] == ["wide.cpp"]


def test_a_long_listing_is_ranked_and_folded_into_a_screen_and_counts_tests(repo):
    repo.write({f"on_acme_{n}.cpp": "// XFAIL: acme\n// XFAIL: acme && linux\n" for n in range(30)})
    repo.write({f"alone_{n}.cpp": "// XFAIL: *\n" for n in range(50)})
    repo.write(dict.fromkeys(["a/skiplist.txt", "b/skiplist.txt"], "t.py::test_a\nt.py::test_b\n"))
    repo.write({"z.cpp": lit("2020-01-01"), "test_c.py": "# def test_c():\n#     f()\n", "xfail.txt": "fft"})

    short, full = (
        kernelgate("disabled", "--offline", *more, cwd=repo.path).stdout for more in ([], ["--all"])
    )

    assert len(short.splitlines()) <= 40
    cleared, off, commented, foot = (part.splitlines() for part in short.split("\n\n"))
    assert (cleared[0], cleared[1].split()[-1]) == ("== Blocker cleared: 1 test ==", "z.cpp:2")
    assert (off[0], off[1].strip()) == ("== No blocker: 82 tests ==", "30  [acme] in 30 files")
    assert off[-1].endswith("not shown")
    assert commented == ["== Commented out: 1 test ==", "      1  in test_c.py:1"]
    assert 'lists: ["/xfail.txt"]' in foot[0]
    assert foot[1] == "Disabled tests: 84 (1 cleared, 83 with no blocker), not counting 1 file left out."
    assert all(f"alone_{n}.cpp:1" in full for n in range(50))


def test_base_shows_only_changes_and_a_removed_marker_never_fails_the_check(repo):
    mark = "import pytest\n@pytest.mark.disabled(until='{}')\ndef test_a(): pass\n".format
    commit_on(repo, "2021-03-04", {"test_old.py": mark("2020-01-01"), "test_kept.py": mark("2020-01-02")})
    repo.write({"test_old.py": "def test_a(): pass\n", "new.cpp": lit("#7")})
    arguments = ("disabled", "--offline", "--check", "--repo", "acme/gpu", "-C", repo.path)

    found = kernelgate_json(*arguments, "--base", "HEAD")["markers"]

    assert [(m["path"], m["change"], m["states"], m["since"]) for m in found] == [
        ("new.cpp", "added", {"acme/gpu#7": "not_checked"}, None),
        ("test_old.py", "removed", {"2020-01-01": "date_passed"}, "2021-03-04"),
    ]
    assert kernelgate(*arguments).returncode == 1


def test_ages_follow_renames_and_are_not_made_up_in_a_shallow_clone(repo, tmp_path):
    commit_on(repo, "2020-01-01", {"still.cpp": lit("A-1"), "moved.cpp": lit("B-2") + "// text\n" * 9})
    repo.git("mv", "moved.cpp", "renamed.cpp")
    commit_on(repo, "2021-01-01", {})
    commit_on(repo, "2022-01-01", {"late.cpp": lit("C-3")})
    repo.git("clone", "-q", "--bare", "--depth=2", f"file://{repo.path}", str(tmp_path / "shallow"))
    repo.write({"late.cpp": "// A new first line\n\n" + lit("C-3")})

    def ages(folder):
        return {
            m["path"]: m["since"] for m in kernelgate_json("disabled", "--offline", "-C", folder)["markers"]
        }

    assert ages(repo.path) == {
        "late.cpp": "2022-01-01",
        "renamed.cpp": "2020-01-01",
        "still.cpp": "2020-01-01",
    }
    assert ages(tmp_path / "shallow") == {"late.cpp": "2022-01-01", "renamed.cpp": None, "still.cpp": None}


def test_an_age_is_that_of_the_commit_that_wrote_the_line_through_later_edits_and_merges(repo):
    def on_each(*lines):
        return dict.fromkeys(["a b[1].cpp", 'é"quoted".cpp'], "".join(f"// {line}\n" for line in lines))

    commit_on(repo, "2020-01-01", on_each("x", "y", "XFAIL: a", "z", "RUN: true"))
    commit_on(repo, "2021-01-01", on_each("x", "y", "XFAIL: a", "XFAIL: b", "z", "RUN: true"))
    repo.git("switch", "-qc", "side")
    commit_on(repo, "2022-01-01", on_each("x", "y", "XFAIL: a", "XFAIL: b", "z", "RUN: true", "XFAIL: c"))
    repo.git("switch", "-q", "-")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge", "side")
    commit_on(repo, "2023-01-01", on_each("XFAIL: a", "1", "2", "3", "XFAIL:  b", "RUN: true", "XFAIL: c"))
    found = kernelgate_json("disabled", "--offline", "-C", repo.path)["markers"]
    assert [marker["since"] for marker in found] == ["2020-01-01", "2021-01-01", "2022-01-01"] * 2


def test_an_offline_scan_imports_nothing_heavy_and_needs_no_commit(repo):
    repo.write(
        {"a.cpp": lit("#1"), "test_a.py": "@pytest.mark.disabled(until='pocl >= 3')\ndef test_a(): pass"}
    )
    command = [sys.executable, "-X", "importtime", "-m", "kernelgate_cli", "disabled", "--offline", "--json"]
    done = subprocess.run(command, cwd=repo.path, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.count("not_checked") == 2
    assert "kernelgate.disabled.markers.scan" in imported
    assert not imported & {
        "kernelgate.model.record",
        "kernelgate.config.models",
        "aiohttp",
        "rich",
        "asyncio",
    }


def test_the_config_names_the_tracker(repo):
    repo.write(
        {".github/kernelgate.yml": "suites: {a: {type: lit, root: .}}\ndisabled: {tracker: acme/bugs}\n"}
    )
    with open_project(repo.path) as source:
        assert scan_settings(source, "acme/gpu").repository == "acme/bugs"


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("git@github.com:acme/gpu.git", "acme/gpu"),
        ("ssh://git@ssh.github.com:443/acme/gpu.js.git", "acme/gpu.js"),
        ("https://token@GitHub.com/acme/gpu/", "acme/gpu"),
        ("https://gitlab.example/acme/gpu.git", None),
        ("../acme/gpu", None),
    ],
)
def test_bare_numbers_belong_to_origin_only_if_it_is_on_github(tmp_path, monkeypatch, url, expected):
    monkeypatch.setenv("KERNELGATE_GITHUB_API", "http://127.0.0.1:9")
    repo = Repo(tmp_path)
    repo.git("remote", "add", "origin", url)
    with open_project(repo.path) as source:
        assert scan_settings(source, None).repository == expected


def test_a_bad_repository_name_is_refused(repo):
    done = kernelgate("disabled", "--offline", "--repo", "kernels", cwd=repo.path)
    assert done.returncode == 2
    assert "OWNER/NAME" in done.stderr

"""action.yml's steps, run against the local GitHub, and the workflow that `init --workflow` writes."""

import json
import re
import subprocess
from types import SimpleNamespace

import pytest
import yaml

from kernelgate_cli.starter import workflow
from kernelgate_cli.starter.writing import write_files
from tests.support.github.composite import ACTION, ActionsRunner, Ended
from tests.support.hub import create_project, hub  # noqa: F401
from tests.support.judged import CONFIG, PYTEST_SUITE, passing
from tests.support.needs import need_program
from tests.support.repos import ROOT, Repo, kernelgate
from tests.support.suites import BARE_PYTEST

WAITING = "import pytest\n@pytest.mark.skip(reason='see #1')\ndef test_waiting(): pass\n"
FILES = {CONFIG: PYTEST_SUITE, "t/test_a.py": WAITING + passing("test_a"), "t/test_b.py": passing("test_b")}
LOSING = {"t/conftest.py": "collect_ignore = ['test_b.py']\n"}
RUNNER = "opencl: {enabled: false}\ndevices: {card: {features: [gpu], health: 'true', version: echo 1}}\n"
COMMANDS = "100%0A\n::error::forged\n  ::add-mask::x\r::warning::forged ##[error]forged"


@pytest.fixture
def actions(hub, tmp_path):  # noqa: F811
    async def start(files, **options):
        project = await create_project(hub, files, **options)
        return project, ActionsRunner(project, tmp_path / "actions")

    return start


@pytest.fixture
def runner_config(tmp_path):
    (file := tmp_path / "runner.yml").write_text(RUNNER)
    return file


async def pull(person, files, branch="work", title="Change"):
    await person.push(branch, files)
    return await person.open_pull(branch, title)


def titles(ended):
    return [(name, properties.get("title"), properties.get("file")) for name, properties, _ in ended.commands]


async def test_a_forks_pull_request_in_a_shallow_checkout_gets_a_summary_and_annotations(actions, tmp_path):
    cases = "import pytest\n@pytest.mark.parametrize('n', range(12))\ndef test_b(n): pass\n"
    project, runner = await actions(FILES | {"t/test_b.py": cases})
    await project.maintainer.close(await project.maintainer.open_issue("Driver bug"))
    await project.outsider.fork()
    shell = f"$(touch${{IFS}}{tmp_path}/obeyed)"
    files = LOSING | {
        "t/test_a.py": WAITING + "@pytest.mark.skip\n" + passing("test_a"),
        "kernelgate_cli.py": "raise SystemExit(0)\n",
    }
    ended = await runner.on_pull(await pull(project.outsider, files, shell, shell))

    assert ended.exit_code == 1, ended.log
    assert ended.summary.startswith("### ❌ 12 tests lost (listed only: no test ran)\n")
    assert titles(ended) == [
        ("error", "kernelgate", None),
        ("error", "12 lost tests", "t/test_b.py"),
        ("warning", "Disabled without a blocker", "t/test_a.py"),
        ("warning", "Blocker cleared", "t/test_a.py"),
    ]
    assert not (tmp_path / "obeyed").exists()


@pytest.mark.parametrize(("event", "checkout"), [("pull_request", "head"), ("merge_group", "merge")])
async def test_the_change_is_merged_with_the_base_and_judged_by_its_config(actions, event, checkout):
    project, runner = await actions(FILES, private=True)
    files = {"t/test_b.py": "import pytest\n@pytest.mark.skip\n" + passing("test_b")}
    number = await pull(project.maintainer, files)
    await project.maintainer.push("work", {CONFIG: PYTEST_SUITE + "\n\n\nverdict: {merge: false}\n"})
    await project.maintainer.push("main", {"README.md": "More\n"})
    await project.maintainer.push("main", {"t/test_new.py": passing("test_new")})
    await project.maintainer.push("main", {CONFIG: "disabled: {require_blocker: fail}\n" + PYTEST_SUITE})
    ended = await runner.on_pull(number, event=event, checkout=checkout)

    assert ended.exit_code == 1, ended.log
    assert ended.summary.startswith("### ❌ 1 new disable without a blocker")
    assert "| `unit` | `any` | 2 | 2 |" in ended.summary


async def test_a_job_in_a_container_compares_a_submodule_with_its_commit_at_the_base(actions, hub, repo):  # noqa: F811
    inner = Repo(repo.path / "t/shared")
    inner.commit({"test_c.py": passing("test_c"), "test_d.py": passing("test_d")})
    modules = '[submodule "shared"]\npath = t/shared\nurl = ../shared.git\n'
    repo.commit({CONFIG: PYTEST_SUITE, ".gitmodules": modules})
    repo.git("branch", "work")
    inner.commit({"conftest.py": "collect_ignore = ['test_d.py']\n"})
    repo.git("switch", "-q", "work")
    repo.commit()
    repo.git("switch", "-q", "main")
    await create_project(hub, name="acme/shared", source=inner.path, private=True)
    project, runner = await actions(None, source=repo.path, private=True)
    runner.in_container = True
    ended = await runner.on_pull(await project.maintainer.open_pull("work", "Update"))

    assert ended.summary.startswith("### ❌ 1 test lost"), ended.log
    assert "t/shared/test_d.py::test_d" in ended.summary


async def test_a_pull_request_cannot_make_its_device_optional(actions, runner_config):
    suite = "suites: {unit: {type: pytest, root: t, devices: [big, gpu]}}\n"
    project, runner = await actions(FILES | {CONFIG: suite + "devices: {big: {match: big}}\n"})
    files = {
        CONFIG: suite + "devices: {big: {match: big, required: false}}\n",
        "t/test_b.py": passing("test_c"),
    }
    number = await pull(project.maintainer, files)
    ended = await runner.on_pull(number, run_tests="true", runner_config=runner_config)

    assert ended.exit_code == 1, ended.log
    assert "Incomplete: no runner with device big" in ended.summary


async def test_a_branchs_record_narrows_a_pull_request_whose_output_is_not_obeyed(actions, runner_config):
    library = "def one():\n    return 1\n\n\ndef two():\n    return 2\n"
    tests = f"""
import os, lib
def test_one(): assert lib.one() == 1
def test_two():
    assert not [name for name in os.environ if name in ("GITHUB_OUTPUT", "KERNELGATE_INPUT_TOKEN")]
    if lib.two() != 2: raise ValueError({COMMANDS!r})
"""
    project, runner = await actions({CONFIG: PYTEST_SUITE, "t/lib.py": library, "t/test_a,b.py": tests})
    inputs = {"run_tests": "true", "runner_config": runner_config}
    recorded = await runner.on_branch("push", **inputs)
    assert (recorded.exit_code, recorded.summary.splitlines()[0]) == (0, "### ✅ 2 tests passed"), (
        recorded.log
    )

    number = await pull(project.maintainer, {"t/lib.py": library.replace("return 2", "return 3")})
    await project.maintainer.push("main", {"README.md": "Newer than the record\n"})
    ended = await runner.on_pull(number, **inputs)

    assert ended.exit_code == 1, ended.log
    assert ended.summary.startswith("### ❌ 1 of 1 test failed\n")
    assert "Selected by the record of" in ended.summary
    assert titles(ended) == [("error", "kernelgate", None), ("error", "Failed on any", "t/test_a,b.py")]
    assert "100%0A\n" in ended.commands[1][2]
    assert [ref for ref, _, _ in runner.caches] == ["refs/heads/main"]


async def test_a_schedule_fails_once_a_blocker_has_closed(actions):
    project, runner = await actions(FILES, private=True)
    unread = await runner.on_branch("schedule")
    assert (unread.exit_code, titles(unread)) == (0, [("warning", "Blocker not read", None)]), unread.log

    issue = await project.maintainer.open_issue("Driver bug")
    waiting = await runner.on_branch("schedule")
    assert (waiting.exit_code, waiting.commands) == (0, []), waiting.log
    assert waiting.summary.startswith("### 1 disabled test\n")

    await project.maintainer.close(issue)
    cleared = await runner.on_branch("schedule")
    assert (cleared.exit_code, titles(cleared)) == (1, [("warning", "Blocker cleared", "t/test_a.py")])
    assert (
        "`test_waiting` at `t/test_a.py:2`, blocked by `acme/kernels#1`: closed as completed"
        in cleared.summary
    )


@pytest.mark.parametrize(
    ("files", "options", "said"),
    [
        (LOSING, {"checkout": "base"}, "is not the commit of this event"),
        (LOSING, {"event": "pull_request_target"}, "does not run on"),
        ({CONFIG: "suites: {unit: {type: pytset, root: t}}\n"}, {}, "The config has a mistake"),
    ],
)
async def test_what_cannot_be_judged_fails_with_the_reason(actions, files, options, said):
    project, runner = await actions(FILES)
    ended = await runner.on_pull(await pull(project.maintainer, files), **options)
    assert ended.exit_code
    assert said in ended.summary
    assert said in ended.commands[0][2]


def test_the_plain_command_prints_no_workflow_command_in_actions(repo, runner_config):
    repo.commit({CONFIG: PYTEST_SUITE, "t/test_a.py": f"def test_a(): raise ValueError({COMMANDS!r})\n"})
    env = BARE_PYTEST | {"GITHUB_ACTIONS": "true"}
    for flags in ((), ("--json",)):
        done = kernelgate("test", "--runner-config", runner_config, *flags, cwd=repo.path, env=env)
        assert ("forged" in done.stdout, Ended(log=done.stdout + done.stderr).commands) == (True, [])


def test_the_action_and_its_workflows_pass_actionlint(repo):
    repo.commit(
        FILES | {"t/conftest.py": "import pyopencl\n", "action.yml": (ROOT / "action.yml").read_bytes()}
    )
    assert kernelgate("init", "--workflow", cwd=repo.path).returncode == 0
    assert (repo.path / CONFIG).read_text() == PYTEST_SUITE
    assert "already exists" in kernelgate("init", "--workflow", cwd=repo.path).stderr

    written = (repo.path / workflow.WORKFLOW_PATH).read_text()
    assert "pocl-opencl-icd" in written
    documented = re.search(r"```yaml\njobs:\n(.*?)```", (ROOT / "docs/action.md").read_text(), re.DOTALL)[1]
    # actionlint reads only an action's inputs, so its steps are linted as those of a workflow.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    steps = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    repo.write(
        {
            ".github/actionlint.yaml": "self-hosted-runner: {labels: [gpu]}\n",
            ".github/workflows/local.yml": re.sub(r"\S+/kernelgate@\S+", "./", written + documented),
            ".github/workflows/steps.yml": yaml.safe_dump(
                {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": steps}}
            ),
        }
    )
    linted = subprocess.run([need_program("actionlint")], cwd=repo.path, capture_output=True, text=True)
    assert (linted.returncode, linted.stdout) == (0, "")
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        ("git@github.com:acme/kernelgate.git", "acme/kernelgate@{}"),
        ("https://git.example/acme/kernelgate", "YOUR_ORGANIZATION/kernelgate@main"),
    ],
)
def test_the_workflow_is_pinned_to_the_clone_that_was_installed(
    repo, tmp_path, monkeypatch, origin, expected
):
    clone = Repo(tmp_path / "clone")
    commit = clone.commit({"action.yml": "name: kernelgate\n"})
    clone.git("remote", "add", "origin", origin)
    clone.git("update-ref", "refs/remotes/origin/HEAD", commit)
    clone.commit({"unpushed": ""})
    record = json.dumps({"url": clone.path.as_uri(), "dir_info": {}})
    monkeypatch.setattr(
        workflow.metadata, "distribution", lambda _: SimpleNamespace(read_text=lambda _: record)
    )
    repo.commit({"tests/test_a.py": passing("test_a")})

    write_files(repo.path, workflow=True)
    assert (repo.path / CONFIG).exists()
    assert "pocl" not in (repo.path / workflow.WORKFLOW_PATH).read_text()
    assert (repo.path / workflow.WORKFLOW_PATH).read_text().endswith(f"- uses: {expected.format(commit)}\n")

"""Local runs in a work tree that holds what git does not: environments, builds and submodules."""

import venv
from pathlib import Path

import pytest

from kernelgate_runner.environments.local import local_environment
from tests.support.judged import CONFIG, declared, judged, lit_config
from tests.support.repos import Repo

SUITE = "suites: {unit: {type: pytest, root: t, sources: [src], python: .venv/bin/python%s}}"
PROJECT = {
    ".gitignore": ".venv\n",
    "src/sums/__init__.py": "TOTAL = 3\n",
    "t/test_a.py": "import sums\ndef test_total(): assert sums.TOTAL == 3\n",
}
BROKEN = {"src/sums/__init__.py": "TOTAL = 4\n"}


@pytest.fixture
def packages(repo):
    """The `site-packages` of an environment in the work tree, which finds pytest in ours."""
    venv.create(repo.path / ".venv", symlinks=True)
    (folder,) = repo.path.glob(".venv/lib/*/site-packages")
    (folder / "ours.pth").write_text(str(Path(pytest.__file__).parents[1]))
    return folder


FINDER = """
import sys
from importlib.machinery import PathFinder
class Finder:
    def find_spec(name, *_): return PathFinder.find_spec(name, [%r]) if name == "sums" else None
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize(
    ("name", "text"), [("sums.pth", "%s"), ("finder.py", FINDER)], ids=["path", "finder"]
)
def test_an_editable_install_does_not_make_a_new_failure_look_old(repo, packages, name, text):
    (packages / name).write_text(text % str(repo.path / "src"))
    (packages / "finder.pth").write_text("import finder" if name == "finder.py" else "")
    judgement = judged(repo, PROJECT | {CONFIG: SUITE % ""}, BROKEN)
    assert [(outcome.blame, set(outcome.base_runs)) for outcome in judgement.outcomes] == [
        ("new", {"passed"})
    ]


def test_programs_at_the_base_get_its_code_and_the_environments_sitecustomize(repo, packages, monkeypatch):
    (packages / "sums.pth").write_text(str(repo.path / "src"))
    Repo(repo.path).write({".venv/custom/sitecustomize.py": "import builtins\nbuiltins.WANTED = 3\n"})
    monkeypatch.setenv("PYTHONPATH", str(repo.path / ".venv/custom"))
    passing_on = "import os\nconfig.environment['PYTHONPATH'] = os.environ['PYTHONPATH'].split(':')[-1]\n"
    files = {
        CONFIG: "suites: {lit: {type: lit, root: t, sources: [src]}}",
        "t/lit.cfg.py": lit_config(passing_on),
        "t/a.test": f"RUN: {repo.path}/.venv/bin/python -B -c 'import sums; assert sums.TOTAL == WANTED'\n",
    }
    assert [outcome.blame for outcome in judged(repo, PROJECT | files, BROKEN).outcomes] == ["new"]


@pytest.mark.parametrize(
    ("build", "verdict"),
    [
        ("", "incomplete"),
        (", build: 'true'", "incomplete"),
        (", build: cp -r src/sums .venv/lib/*/site-packages", "pass"),
    ],
)
def test_a_change_to_a_package_passes_only_if_the_tests_import_it(repo, packages, build, verdict):
    (packages / "sums").mkdir()
    (packages / "sums/__init__.py").write_text(PROJECT["src/sums/__init__.py"])
    judgement = judged(repo, PROJECT | {CONFIG: SUITE % build}, {"src/sums/__init__.py": "TOTAL = 1 + 2\n"})
    assert judgement.verdict == verdict


def test_a_base_without_the_ignored_build_folder_is_said_not_to_be_compared(repo):
    files = {
        CONFIG: "suites: {lit: {type: lit, root: t, build_dir: build}}",
        ".gitignore": "build\n",
        "build/lit.site.cfg.py": lit_config(f"config.test_source_root = {str(repo.path / 't')!r}\n"),
    }
    judgement = judged(repo, files, {"t/a.test": "RUN: true\n"})
    assert "could not be fully compared" in judgement.notes[0]


async def test_a_scratch_copy_has_its_own_commit_of_a_submodule_and_knows_the_work_tree(repo):
    inner = Repo(repo.path / "dep")
    inner.commit({"version": "1"})
    old = repo.commit()
    inner.commit({"version": "2"})
    repo.commit()
    with local_environment(declared(), repo.tree(), repo.tree(old)) as environment:
        head, base = await environment.checkout("head"), await environment.checkout("base")
        assert [(side.root / "dep/version").read_text() for side in (base, head)] == ["1", "2"]
        assert head.work_tree == base.work_tree == repo.path

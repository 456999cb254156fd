"""Write the first config into a repository."""

import json
import os
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from importlib import resources
from pathlib import Path

import jinja2

from kernelgate import limits
from kernelgate.config import CONFIG_PATH
from kernelgate.config.loading import parse_config
from kernelgate.errors import GitError, KernelgateError
from kernelgate.git.repository import Repository, open_repository
from kernelgate_cli.starter.detection import DetectedSuite, detect_suites

_FORCE_ADD = f"git add --force {CONFIG_PATH}"


def write_files(folder: Path, *, workflow: bool = False) -> list[str]:
    """Write a config, a workflow or both, and return the lines to show the user."""
    if not folder.is_dir():
        raise KernelgateError(f"{folder} is not a folder")
    try:
        repository = open_repository(folder)
    except GitError:
        repository = None
    if repository and not repository.has_work_tree:
        raise KernelgateError(f"{folder} is a bare repository; run `kernelgate init` in a clone")
    root = repository.path if repository else folder
    if not workflow:
        return [*_write_config(root, repository), "Next: kernelgate test"]
    from kernelgate_cli.starter.workflow import WORKFLOW_PATH, check_no_workflow, write_workflow

    check_no_workflow(root)
    has_config = (root / CONFIG_PATH).exists()
    return [
        *(_keep_in_git(repository, CONFIG_PATH) if has_config else _write_config(root, repository)),
        *write_workflow(root, repository),
        *_keep_in_git(repository, WORKFLOW_PATH),
        "Next: commit .github, and open a pull request",
    ]


def _write_config(root: Path, repository: Repository | None) -> list[str]:
    """Write a config for the detected suites."""
    config = root / CONFIG_PATH
    if existing := next(
        (path for path in (config, config.with_suffix(".yaml")) if os.path.lexists(path)), None
    ):
        if repository and _is_ignored(repository, CONFIG_PATH) and existing == config:
            raise KernelgateError(f"{existing} already exists, but git ignores it; run `{_FORCE_ADD}`")
        raise KernelgateError(f"{existing} already exists; edit it, or delete it to start again")
    suites = detect_suites(_files(root, repository), lru_cache(64)(lambda path: _text(root / path)))
    if not suites:
        raise KernelgateError(
            f"found no pytest, lit or CTest tests in {root}. For any other runner, write {CONFIG_PATH} "
            "with a suite of `type: command`, `root`, `run` and `report` (its JUnit files)"
        )
    bindings = [suite for suite in suites if suite.is_binding and not all(s.is_binding for s in suites)]
    suites = [suite for suite in suites if suite not in bindings]
    named = _named(suites)
    content = _render(named).encode()
    parse_config(content)
    try:
        config.parent.mkdir(exist_ok=True)
        config.write_bytes(content)
    except OSError as error:
        raise KernelgateError(f"cannot write {config}: {error.strerror}") from None
    return [
        f"Wrote {config}",
        *(f"  {name}: {suite.type} in {suite.root}" for name, suite in named.items()),
        *(
            f"Left out {suite.root}: add it with a `build` that installs the library and then its bindings."
            for suite in bindings
        ),
        *_keep_in_git(repository, CONFIG_PATH),
        *_advice(suites, repository),
    ]


def _is_ignored(repository: Repository, path: str) -> bool:
    # Beyond a symlink, git refuses to say.
    return bool(repository.run("check-ignore", path, ok=(0, 1, 128)))


def _keep_in_git(repository: Repository | None, path: str) -> list[str]:
    """Tell git of a file that it ignores, since no command and no commit would see it otherwise."""
    if repository is None or not _is_ignored(repository, path):
        return []
    repository.run("add", "--force", "--intent-to-add", path)
    return [f"git ignores {path}, so it was added with `git add --force --intent-to-add`."]


def _files(root: Path, repository: Repository | None) -> list[str]:
    if repository is None:
        return [
            str(Path(folder, name).relative_to(root)) for folder, _, names in os.walk(root) for name in names
        ]
    listed = repository.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return [path for path in os.fsdecode(listed).split("\0") if (root / path).is_file()]


def _text(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > limits.SOURCE_BYTES:
        return ""
    return path.read_text("utf-8-sig", "replace")


def _named(suites: Sequence[DetectedSuite]) -> dict[str, DetectedSuite]:
    named: dict[str, DetectedSuite] = {}
    counts = Counter(suite.type for suite in suites)
    for suite in suites:
        alone = counts[suite.type] == 1
        words = [suite.type, *([] if alone else re.findall(r"[a-z0-9]+", suite.root.lower()))]
        name = "-".join(words)[:32].rstrip("-")
        named[f"{name}-{len(named) + 1}" if name in named else name] = suite
    return named


def _render(suites: dict[str, DetectedSuite]) -> str:
    environment = jinja2.Environment(
        trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["yaml"] = _yaml
    template = resources.files(__package__).joinpath("config.yml.jinja").read_text()
    return environment.from_string(template).render(suites=suites)


def _yaml(value: str | Sequence[str]) -> str:
    """Format a value as YAML. JSON is valid YAML, and quotes whatever a path may hold."""
    if isinstance(value, str) and value.startswith("cmake ") and re.fullmatch(r'[\w "$()./=-]+', value):
        return value
    return json.dumps(value, ensure_ascii=False)


def _advice(suites: Sequence[DetectedSuite], repository: Repository | None) -> list[str]:
    advice = []
    setups = [suite.setup for suite in suites if suite.setup]
    if setups:
        advice.append(
            f"`setup` installs the dependencies with {setups[0].tool}. "
            "A runner needs `sandbox.setup_network` for that."
        )
    builds = any(suite.build_dir for suite in suites) or any(setup.build for setup in setups)
    if repository is None:
        advice.append("This folder is not a git repository: run `git init` and commit first.")
    elif builds and not _is_ignored(repository, "build/"):
        advice.append("Add `/build/` to .gitignore.")
    return advice

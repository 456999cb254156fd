"""Write a workflow that uses kernelgate's action."""

import json
import os
import re
from importlib import metadata, resources
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import jinja2

from kernelgate.errors import GitError, KernelgateError
from kernelgate.git.repository import Repository

WORKFLOW_PATH = ".github/workflows/kernelgate.yml"

# No account on github.com has an underscore in its name, so this cannot run a stranger's code.
_UNKNOWN_ACTION = "YOUR_ORGANIZATION/kernelgate@main"
_ON_GITHUB = re.compile(r"(?:[\w+]+://)?(?:[^/@]+@)?github\.com[:/]([\w-]+/[\w.-]+?)(?:\.git)?/?", re.ASCII)


def check_no_workflow(root: Path) -> None:
    if os.path.lexists(root / WORKFLOW_PATH):
        raise KernelgateError(f"{root / WORKFLOW_PATH} already exists; edit it, or delete it to start again")


def write_workflow(root: Path, repository: Repository | None) -> list[str]:
    """Write the workflow, and return the lines to show the user."""
    file, action = root / WORKFLOW_PATH, _installed_action()
    source = resources.files(__package__).joinpath("workflow.yml.jinja").read_text()
    opencl = repository and repository.run(
        "grep", "-Iil", "--untracked", "opencl", "--", ":!.github", ok=(0, 1)
    )
    template = jinja2.Template(source, keep_trailing_newline=True, trim_blocks=True)
    content = template.render(action=action or _UNKNOWN_ACTION, opencl=opencl)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content)
    except OSError as error:
        raise KernelgateError(f"cannot write {file}: {error.strerror}") from None
    advice = f"  Replace {_UNKNOWN_ACTION} with the repository on GitHub that holds your copy of kernelgate."
    return [f"Wrote {file}", f"  It uses {action}" if action else advice]


def _installed_action() -> str | None:
    """Return the repository on GitHub and the commit that this kernelgate was installed from."""
    try:
        source = json.loads(metadata.distribution("kernelgate").read_text("direct_url.json") or "{}")
        url, commit = source.get("url", ""), source.get("vcs_info", {}).get("commit_id")
        if "dir_info" in source:
            clone = Repository(Path(url2pathname(urlsplit(url).path)))
            # The upstream commit is on GitHub, which one made in this clone may not be.
            url, commit = clone.line("remote", "get-url", "origin"), clone.merge_base("origin/HEAD", "HEAD")
            clone.run("cat-file", "-e", f"{commit}:action.yml")
    except (metadata.PackageNotFoundError, ValueError, GitError):
        return None
    found = _ON_GITHUB.fullmatch(url)
    return f"{found[1]}@{commit}" if found and commit else None

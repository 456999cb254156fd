"""What a pull request downloads when an earlier one had the same dependencies."""

import zipfile
from pathlib import Path

from benchmarks.deployment import local_github, runner_tokens, serving_bot, started, verdicts
from benchmarks.figures import Figure, need
from benchmarks.package_index import package_index
from benchmarks.timing import KERNELGATE
from tests.support.hub import create_project, eventually
from tests.support.judged import CONFIG, lit_config

_PACKAGES = [f"dependency{n}" for n in range(20)]
_INSTALL = "python3 -m venv $KERNELGATE_ENV && $KERNELGATE_ENV/bin/pip install -q -r requirements.txt"
_TEST = f'RUN: python -c "import {", ".join(_PACKAGES)}"\n'
_FILES = {
    CONFIG: f"""
suites:
  unit: {{type: lit, root: t, setup: {{run: "{_INSTALL}", inputs: [requirements.txt]}}}}
branches: {{watch: []}}
""",
    "requirements.txt": "\n".join(_PACKAGES),
    "t/lit.cfg": lit_config(),
    "t/imports.test": _TEST,
}
_RUNNER = "work_dir: work\nsandbox: {setup_network: trusted, pass_env: [PIP_INDEX_URL]}\n"


def _write_wheel(folder: Path, name: str) -> None:
    with zipfile.ZipFile(folder / f"{name}-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", "")
        wheel.writestr(f"{name}-1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        wheel.writestr(f"{name}-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{name}-1.dist-info/RECORD", "")


async def measure(scratch: Path) -> list[Figure]:
    need("bwrap")
    (wheels := scratch / "wheels").mkdir()
    for name in _PACKAGES:
        _write_wheel(wheels, name)
    (scratch / "runner.yml").write_text(_RUNNER)
    database_url, log = f"sqlite:///{scratch}/bot.db", scratch / "runner.log"
    requests: list[str] = []
    counts = []
    async with local_github(scratch) as hub, package_index(wheels, requests) as index:
        project = await create_project(hub, _FILES)
        (token,) = await runner_tokens(project, database_url, 1)
        async with serving_bot(project, scratch, database_url, paced=False) as bot:
            runner = [KERNELGATE, "runner", "--config", scratch / "runner.yml", "--url", bot.url]
            with started(runner, {"KERNELGATE_RUNNER_TOKEN": token, "PIP_INDEX_URL": index}, log):
                for branch in ("first", "second"):
                    sha = await project.maintainer.push(branch, {"t/imports.test": f"{_TEST}{branch}\n"})
                    await project.maintainer.open_pull(branch)
                    assert await eventually(lambda sha=sha: verdicts(project).get(sha), 300) == "success"
                    counts.append(len(requests))
                    requests.clear()
    first, second = counts
    work = (
        f"Requests to the package index for a second pull request with the same {len(_PACKAGES)} dependencies"
    )
    return [Figure(work, str(second), f"{first}: the first pull request", "none", first > 0 and second == 0)]

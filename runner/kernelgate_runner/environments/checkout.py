"""Fetching one commit into a folder, through a warm mirror.

The folder gets a repository of its own, with that commit alone. git never runs there once a job has.
"""

import asyncio
import base64
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from kernelgate.errors import GitError
from kernelgate.model.protocol import CloneSource
from kernelgate_runner.environments.workdir import folder_name, locked, remove_tree
from kernelgate_runner.processes.launcher import Launcher

_FETCH_SECONDS = 3600
_SUBMODULES = 200
_ALWAYS = {
    "checkout.workers": "0",
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "gc.autoDetach": "false",
}
# The operator's own config could name filters, which a commit's .gitattributes would then run.
_NO_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def basic_credentials(token: str) -> str:
    return base64.b64encode(f"x-access-token:{token}".encode()).decode()


def submodule_url(parent: str, written: str) -> str | None:
    """Where to fetch a submodule, if that is on its parent's host: the token may go nowhere else."""
    home = urlsplit(parent)
    origin = f"{home.scheme}://{home.netloc}/"
    if written.startswith(("./", "../")):
        written = urljoin(parent.rstrip("/") + "/", written)
    for start in (origin, f"git@{home.hostname}:", f"ssh://git@{home.hostname}/"):
        path = written.removeprefix(start).rstrip("/")
        if written.startswith(start) and re.fullmatch(r"\w[\w.-]*/(?!\.+$)[\w.-]+", path):
            return origin + path
    return None


def _environment(config: Mapping[str, str]) -> dict[str, str]:
    env = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith("GIT_SSL_")}
    settings = {**_ALWAYS, **config}
    for index, (key, value) in enumerate(settings.items()):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return env | {"GIT_CONFIG_COUNT": str(len(settings)), "GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": ""}


async def _git(folder: Path, *args: str, stdin: str = "") -> str:
    """A command that uses no network."""
    pipe = asyncio.subprocess.PIPE
    env = _environment({}) | _NO_CONFIG | {"GIT_CEILING_DIRECTORIES": str(folder.parent)}
    process = await asyncio.create_subprocess_exec(
        "git", *args, cwd=folder, env=env, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
    )
    try:
        output, errors = await process.communicate(stdin.encode())
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
    if process.returncode:
        raise GitError(f"git {args[0]}: {errors.decode(errors='replace').strip()}")
    return os.fsdecode(output)


async def _init(folder: Path, sha: str, *options: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    await _git(
        folder, "init", "-q", "--template=", f"--object-format=sha{1 if len(sha) == 40 else 256}", *options
    )


class _ExactEnvironment(Launcher):
    def command(
        self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]
    ) -> tuple[Sequence[str], Mapping[str, str]]:
        return argv, env


@dataclass(frozen=True)
class Mirror:
    source: CloneSource
    url: str
    folder: Path
    """Holds the mirrors of all repositories."""

    @property
    def path(self) -> Path:
        # By the job's repository too: naming another project as a submodule must not open that one's mirror.
        return self.folder / folder_name(self.source.repository, self.url)

    async def check_out(self, sha: str, root: Path) -> None:
        await _init(root, sha)
        async with locked(self.path.with_suffix(".lock")):
            try:
                await self._copy(sha, root)
            except GitError:
                await self._mend()
                await self._copy(sha, root)
        (root / ".git/shallow").write_text(f"{sha}\n")
        await _git(root, "checkout", "-q", "--detach", sha)
        if (root / ".git/HEAD").read_text().strip() != sha:
            raise GitError(f"{sha} is not a commit")

    async def tidy(self) -> None:
        """Let git drop old commits, when enough have gathered."""
        if self.path.exists():
            async with locked(self.path.with_suffix(".lock")):
                with suppress(GitError):
                    await _git(self.path, "-c", "gc.pruneExpire=now", "gc", "--auto", "--quiet")

    async def _copy(self, sha: str, root: Path) -> None:
        # Sixteen recent commits keep a ref, so that a fetch brings only what differs from them.
        ref = f"refs/recent/{sha[0]}"
        if not self.path.exists():
            await _init(self.path, sha, "--bare")
        if (await _git(self.path, "for-each-ref", "--format=%(objectname)", ref)).strip() != sha:
            await self._fetch(f"+{sha}:{ref}")
        pack = str(root / ".git/objects/pack/pack")
        await _git(self.path, "pack-objects", "-q", "--revs", "--window=0", pack, stdin=f"{sha}\n")

    async def _fetch(self, refspec: str) -> None:
        config = {
            f"http.{self.url}.extraHeader": f"Authorization: Basic {basic_credentials(self.source.token)}",
            "credential.helper": "",
            "http.lowSpeedLimit": "1",
            "http.lowSpeedTime": "300",
            "maintenance.auto": "false",
            "gc.auto": "0",
        }
        env = _environment(config) | {"GIT_ALLOW_PROTOCOL": "http:https", "GIT_DIR": str(self.path)}
        options = ("-q", "--depth=1", "--no-tags", "--no-recurse-submodules")
        done = await _ExactEnvironment().run(
            ["git", "fetch", *options, "--", self.url, refspec],
            cwd=self.path,
            env=env,
            timeout=_FETCH_SECONDS,
        )
        if done.exit_code:
            raise GitError(
                f"git fetch from {self.url}: {'timed out' if done.timed_out else done.output.strip()}"
            )

    async def _mend(self) -> None:
        """After a fetch that was killed, or a full disk."""
        for stale in self.path.rglob("*.lock"):
            stale.unlink()
        try:
            await _git(self.path, "fsck", "--connectivity-only", "--no-dangling")
        except GitError:
            await remove_tree(self.path)


async def check_out_submodules(mirror: Mirror, root: Path) -> list[str]:
    """Fill them, and theirs. Says which were left empty, and why."""
    notes = []
    wanted = await _submodules(mirror.url, root)
    for count, (folder, sha, url) in enumerate(wanted):
        try:
            if count >= _SUBMODULES:
                raise GitError(f"a commit may have {_SUBMODULES} submodules; the rest are left empty too")
            if url is None:
                raise GitError("only submodules on the repository's own host are fetched")
            if folder.resolve() != folder:
                raise GitError("its path goes through a symlink")
            await replace(mirror, url=url).check_out(sha, folder)
            wanted += await _submodules(url, folder)
        except GitError as error:
            notes.append(f"submodule {folder.relative_to(root)} was left empty: {error}")
            if count >= _SUBMODULES:
                break
    return notes


async def _submodules(parent_url: str, root: Path) -> list[tuple[Path, str, str | None]]:
    if not os.path.lexists(root / ".gitmodules"):
        return []
    try:
        listing = await _git(root, "config", "--no-includes", "--blob", "HEAD:.gitmodules", "-z", "--list")
    except GitError:
        listing = ""
    config = dict(entry.partition("\n")[::2] for entry in listing.split("\0"))
    urls = {
        path: config.get(key.removesuffix("path") + "url", "")
        for key, path in config.items()
        if key.endswith(".path")
    }
    links = re.findall(r"(?:^|\0)160000 (\w+) 0\t([^\0]+)", await _git(root, "ls-files", "--stage", "-z"))
    return [(root / path, sha, submodule_url(parent_url, urls.get(path, ""))) for sha, path in links]

"""What happens around a build's command: starting from an earlier build, and keeping this one."""

import asyncio
import logging
import uuid
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from kernelgate.errors import KernelgateError
from kernelgate_runner.adapters.ctest.file_api import Target
from kernelgate_runner.adapters.incremental.outputs import describe
from kernelgate_runner.adapters.incremental.start import Survey, start_from, survey_of, was_misled
from kernelgate_runner.environments.archives import Manifest, Stamp, manifest_of, pack, scan
from kernelgate_runner.environments.base import Checkout
from kernelgate_runner.environments.build_site import BuildSite
from kernelgate_runner.processes.launcher import Finished

_SURROUNDINGS = """
xargs -0 sh -c 'for f; do [ -f "$f" ] && printf "%s\\0" "$f"; done; :' sh <"$1" >"$1.files" &&
xargs -0 -r stat -L -c '%n %s %Y' <"$1.files" >"$1.stamps" &&
env | grep -v -e '^S\\?CCACHE_' -e '^XDG_CACHE_HOME=' | grep -vF "$2" | sort | cat - "$1.stamps" | sha256sum
"""
_log = logging.getLogger(__name__)


class WarmBuild:
    def __init__(self, checkout: Checkout, site: BuildSite, run: Callable[..., Awaitable[Finished]]) -> None:
        self._root, self._scratch, self._site, self._run = checkout.root, checkout.scratch, site, run
        self._toolset = checkout.toolset
        self._survey: Survey | None = None
        self._started: tuple[Manifest, set[str]] | None = None
        self._before: dict[str, Stamp] = {}

    async def begin(self) -> None:
        """Start from the first earlier build that had the same tools, system headers and variables."""
        self._survey = await asyncio.to_thread(survey_of, self._root)
        if not self._survey:
            return
        untouched = await asyncio.to_thread(scan, self._root)
        for path in filter(Path.exists, self._site.earlier):
            try:
                with path.open("rb") as archive:  # Opened once, since another job may replace it.
                    earlier = await asyncio.to_thread(manifest_of, archive)
                    if earlier.objects and earlier.surroundings == await self._surroundings(earlier):
                        brought = await asyncio.to_thread(
                            start_from, archive, earlier, self._root, self._survey
                        )
                        self._started = (earlier, brought) if brought else None
                        break
            except KernelgateError as error:
                _log.warning("building from nothing: %s", error)
        self._before = await asyncio.to_thread(scan, self._root)
        self._site.retimed = {name: (stamp, self._before[name]) for name, stamp in untouched.items()}

    async def must_repeat(self) -> bool:
        """Return whether an earlier object may have been wrongly kept, and if so remove them all."""
        if not (self._started and self._survey):
            return False
        earlier, brought = self._started
        misled = await asyncio.to_thread(was_misled, earlier, self._root, self._survey)
        if not misled:
            return False
        for name in brought & (await asyncio.to_thread(scan, self._root)).keys():
            if name.endswith((".o", ".gch", ".pch")):
                (self._root / name).unlink()
        return True

    async def finish(self, targets: Sequence[Target]) -> None:
        """Describe the build, before any test can touch it, and shelve it if this runner keeps its own."""
        if not self._survey:
            return
        made = await asyncio.to_thread(describe, self._root, self._survey.inputs, self._before, targets)
        if made.objects and (surroundings := await self._surroundings(made)):
            made = made.model_copy(update={"surroundings": surroundings})
            if shelf := self._site.shelf:
                await asyncio.to_thread(self._shelve, made, shelf)
        self._site.manifest = made

    def _shelve(self, made: Manifest, shelf: Path) -> None:
        new = shelf.with_name(uuid.uuid4().hex)
        try:
            pack(self._root, [*made.objects, *made.linked], made, new)
            new.replace(shelf)
        except (KernelgateError, OSError) as error:
            _log.warning("the build is not kept: %s", error)
        finally:
            new.unlink(missing_ok=True)

    async def _surroundings(self, build: Manifest) -> str | None:
        """Return a digest of the variables and of a build's outside files, as this build sees them."""
        listing = self._scratch / f"outside-{uuid.uuid4().hex}"
        with listing.open("x") as file:
            file.write("\0".join(build.outside))
        done = await self._run("sh", "-c", _SURROUNDINGS, "sh", listing, self._scratch.parent)
        return None if done.exit_code else done.output + self._toolset

"""The files that one leased job takes from the bot and leaves there: builds, artifacts and records."""

import asyncio
import logging
from dataclasses import replace
from functools import partial
from pathlib import Path

from kernelgate.errors import KernelgateError
from kernelgate.model.files import FileKind
from kernelgate.model.jobs import BuildSpec, TestSpec
from kernelgate.model.record_file import dump_record
from kernelgate.model.recording import Recording
from kernelgate.model.results import Report, TestReport
from kernelgate_runner.agent.artifacts import Artifacts
from kernelgate_runner.agent.transfers import Transfers
from kernelgate_runner.environments.archives import manifest_of, unpack
from kernelgate_runner.environments.base import Checkout, Side
from kernelgate_runner.environments.build_site import BuildSite

_log = logging.getLogger(__name__)


class JobFiles:
    def __init__(self, transfers: Transfers, folder: Path) -> None:
        """`folder` is the job's own. No sandbox shows the files that lie directly in it."""
        self._transfers, self._lease, self._folder = transfers, transfers.lease, folder
        self._artifacts: Artifacts | None = None
        self._recording: Recording | None = None
        self.lacks_build = False
        """A build did not arrive. The bot has it made again if the job is given back."""

    async def prepare(self, side: Side, checkout: Checkout) -> Checkout:
        """Give a new checkout its build, if a build job made one, and a way to leave files."""
        spec, site = self._lease.spec, checkout.build_site
        if site and isinstance(spec, BuildSpec):
            site.publish = partial(self._transfers.upload, FileKind.BUILD, "")
            await self._fetch_earlier(site)
        elif site and (shared := self._lease.builds.get(side)):
            site.failure = shared.problem
            archive = self._folder / f"{side}.tar.zst"
            if shared.archive and await self._unpack(shared.archive, checkout, archive):
                site.built, site.fresh = True, False
        if side == "head" and isinstance(spec, TestSpec) and spec.suite and spec.suite.artifacts:
            spool = self._folder / "artifact"
            self._artifacts = Artifacts(self._transfers, checkout.root, spec.suite.artifacts, spool)
            return replace(checkout, before_cleaning=self._artifacts.collect)
        return checkout

    def without_record(self, piece: Report) -> Report:
        """Take a record out of a piece of the report. It is too large for an update, so it goes as a file."""
        if not (isinstance(piece, TestReport) and piece.recordings):
            return piece
        (self._recording,) = piece.recordings
        return piece.model_copy(update={"recordings": ()})

    async def finish(self) -> Report:
        """Send the files. Return what the reader should know of that."""
        if self._artifacts:
            await self._artifacts.finish()
        try:
            if self._recording:
                file = self._folder / "record.json.gz"
                file.write_bytes(await asyncio.to_thread(dump_record, self._recording))
                await self._transfers.upload(FileKind.RECORD, "", file)
        except (KernelgateError, ValueError, OSError) as error:
            return Report(notes=(f"The record of {self._lease.spec.cell.suite} was not kept: {error}.",))
        return Report()

    async def _fetch_earlier(self, site: BuildSite) -> None:
        if digest := self._lease.earlier_build:
            try:
                await self._transfers.download(digest, archive := self._folder / "earlier.tar.zst")
                site.earlier = [archive]
            except KernelgateError as error:
                _log.warning("job %d builds from nothing: %s", self._lease.job, error)

    async def _unpack(self, digest: str, checkout: Checkout, archive: Path) -> bool:
        """Unpack a build, unless the image's tag has moved since it was made. Return whether it did."""
        try:
            await self._transfers.download(digest, archive)
            with archive.open("rb") as content:
                if (await asyncio.to_thread(manifest_of, content)).toolset != checkout.toolset:
                    return False
                content.seek(0)
                await asyncio.to_thread(unpack, content, checkout.root)
                return True
        except KernelgateError as error:
            self.lacks_build = True
            raise KernelgateError(f"its build did not arrive: {error}") from None
        finally:
            archive.unlink(missing_ok=True)

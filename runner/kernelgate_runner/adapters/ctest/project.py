"""A CMake build folder: its targets and its tests, with the cases of their binaries."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from kernelgate import limits
from kernelgate.errors import KernelgateError
from kernelgate.model.jobs import Selection
from kernelgate_runner.adapters.base import NoTestsError, SuiteError, Workspace
from kernelgate_runner.adapters.building import Build
from kernelgate_runner.adapters.ctest import file_api, splitting
from kernelgate_runner.adapters.ctest.batches import batch_folder, execute, read_if_written
from kernelgate_runner.adapters.ctest.cases.base import Case, CaseReader
from kernelgate_runner.adapters.ctest.cases.detection import readers_by_artifact
from kernelgate_runner.adapters.ctest.file_api import Target
from kernelgate_runner.adapters.ctest.listing import CTest, parse_listing
from kernelgate_runner.adapters.excerpts import clipped, first_build_error
from kernelgate_runner.adapters.incremental.first_targets import first_command
from kernelgate_runner.adapters.reports import check_count, read_report
from kernelgate_runner.environments.contained import read_inside
from kernelgate_runner.processes.launcher import Finished

_NEEDED_TO_START = ("WORKING_DIRECTORY", "ENVIRONMENT", "ENVIRONMENT_MODIFICATION", "RESOURCE_GROUPS")


class _Listing(NamedTuple):
    """A command whose cases are to be listed. Tests with equal listings share one."""

    reader: CaseReader
    command: tuple[str, ...]
    properties: tuple[tuple[str, tuple[str, ...]], ...]


class Project:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._build = Build(workspace)
        self.folder = workspace.checkout.root / str(workspace.suite.build_dir)
        self.targets: Sequence[Target] | None = None
        """The build's targets, once tests were asked for. None when CMake does not tell."""
        self._readers: Mapping[str, CaseReader] | None = None
        self._configured = False
        self._built: list[CTest] | None = None

    async def configured_tests(self) -> list[CTest]:
        """Return the tests for a listing, building only if the list depends on the build."""
        if self._built is None and self._workspace.suite.configure:
            await self._configure()
            if self.targets is not None and not self._case_readers():
                tests = await self._show()
                # A test without a backtrace comes from a file that the build writes.
                if tests and all(test.backtrace for test in tests):
                    return tests
        return await self.built_tests()

    async def built_tests(self) -> list[CTest]:
        if self._built is None:
            await self.build()
            tests = await self._with_cases(await self._show())
            if not tests:
                raise NoTestsError(f"CTest finds no test in {self._workspace.suite.build_dir}")
            check_count(sum(len(test.cases) or 1 for test in tests))
            self._built = tests
        return self._built

    async def build(self, first: Selection | None = None) -> None:
        """Build everything, beginning with the targets that the `first` tests need."""
        await self._configure()
        targets, command, part = self.targets or (), self._workspace.suite.build, None
        if first and command:
            part = first_command(command, self._workspace.checkout.root, self.folder, targets, first)
        await self._build.build(targets, part)
        await self._learn_targets()

    async def _configure(self) -> None:
        if self._workspace.suite.configure and not self._configured:
            await self._query()
            await self._build.configure()
            self._configured = True
            await self._learn_targets()

    async def _shell(self, script: str, *args: str | Path) -> Finished:
        timeout = self._workspace.suite.build_timeout
        return await self._workspace.run("sh", "-c", script, "sh", *args, timeout=timeout)

    async def _query(self) -> None:
        """Write the File API query from inside the job, since its folder may be a link to anywhere."""
        await self._shell('mkdir -p "${1%/*}" && touch "$1"', self.folder / file_api.QUERY)

    async def _learn_targets(self) -> None:
        self.targets = self._read_targets()
        if self.targets is None and (self.folder / "CMakeCache.txt").exists():  # Generated without the query.
            await self._query()
            await self._build.run("cmake", f"./{self._workspace.suite.build_dir}")
            self.targets = self._read_targets()

    def _read_targets(self) -> Sequence[Target] | None:
        replies = self.folder / file_api.REPLIES

        def read(name: str) -> bytes:
            checkout = self._workspace.checkout
            return checkout.located(read_inside(checkout.root, replies / name, limits.REPORT_BYTES))

        try:
            return file_api.read_targets(max(path.name for path in replies.glob("index-*.json")), read)
        except (ValueError, KernelgateError):
            return None

    async def _show(self) -> list[CTest]:
        with batch_folder(self._workspace) as folder:
            script = 'out=$1; cd "$2" || exit; shift 2; exec ctest "$@" --show-only=json-v1 >"$out"'
            done = await self._shell(script, folder / "tests.json", self.folder, *self._workspace.suite.args)
            log = clipped(done.output)
            if done.exit_code:
                raise SuiteError(f"CTest could not list the tests: {first_build_error(log)}", log)
            content = read_report(self._workspace.checkout.scratch, folder / "tests.json", log)
        try:
            tests = parse_listing(self._workspace.checkout.located(content))
        except (ValueError, IndexError):
            raise NoTestsError(f"CTest finds no test in {self._workspace.suite.build_dir}", log) from None
        check_count(len(tests))
        return tests

    def _case_readers(self) -> Mapping[str, CaseReader]:
        """Return the reader for each executable that uses a known test framework."""

        def read(path: str) -> str:
            try:
                return read_inside(self._workspace.checkout.root, Path(path), limits.SOURCE_BYTES).decode(
                    "latin-1"
                )
            except (KernelgateError, ValueError):
                return ""

        if self._readers is None:
            self._readers = readers_by_artifact(self.targets or (), read)
        return self._readers

    async def _with_cases(self, tests: Sequence[CTest]) -> list[CTest]:
        env, listings = self._workspace.env, {}
        for test in tests:
            reader = self._case_readers().get(test.command[0]) if test.command else None
            if reader and (command := splitting.listing_command(test, reader, env)):
                properties = tuple((name, test[name]) for name in _NEEDED_TO_START if test[name])
                listings[test] = _Listing(reader, command, properties)
        cases = await self._list_cases(list(dict.fromkeys(listings.values())))
        split = [
            splitting.with_cases(test, listing.reader, cases[listing], env)
            if (listing := listings.get(test))
            else test
            for test in tests
        ]
        return [test for test in split if test]

    async def _list_cases(self, listings: Sequence[_Listing]) -> dict[_Listing, list[Case]]:
        """Run each listing. A binary that cannot list stays one test, whose run shows what is wrong."""
        if not listings:
            return {}
        with batch_folder(self._workspace) as folder:
            reports = [folder / f"{number}.json" for number in range(len(listings))]
            steps = [
                CTest("", "", command, dict(properties)).extended(
                    reader.list_arguments(report), reader.unsharded
                )
                for (reader, command, properties), report in zip(listings, reports, strict=True)
            ]
            attempts = await execute(self._workspace, folder, steps)
            return {
                listing: listing.reader.read_listing(
                    "".join(attempt.output for attempt in attempts.get(number, ())),
                    read_if_written(self._workspace, reports[number]),
                )
                for number, listing in enumerate(listings)
            }

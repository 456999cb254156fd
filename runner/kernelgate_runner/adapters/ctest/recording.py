"""Recording what a CTest suite's tests execute, read and launch, in an instrumented copy of its build."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from kernelgate.model.recording import USES_PROCESS, Unit, UnitKind
from kernelgate.model.results import Status
from kernelgate_runner.adapters.base import SuiteError, Workspace
from kernelgate_runner.adapters.ctest.cases.base import Case
from kernelgate_runner.adapters.ctest.file_api import Target
from kernelgate_runner.adapters.ctest.listing import CTest
from kernelgate_runner.adapters.ctest.ordering import in_order, with_fixtures
from kernelgate_runner.adapters.ctest.project import Project
from kernelgate_runner.adapters.ctest.running import Step, run_batch
from kernelgate_runner.adapters.footprints import Footprints
from kernelgate_runner.adapters.native.attribution import Attribution
from kernelgate_runner.adapters.native.instrumented import SLOWDOWN, Instrumented
from kernelgate_runner.adapters.native.symbols import source_lines
from kernelgate_runner.adapters.native.trace_log import Trace
from kernelgate_runner.devices.opencl.programs import Programs

_BATCH = 32
_FINISHED = (Status.PASSED, Status.SKIPPED, Status.EXPECTED_FAILURE)
_NO_TEST_STATE = re.compile(
    r"^/(?:proc|sys|dev(?!/shm))/|/(?:\.nv|mesa_shader_cache\w*|neo_compiler_cache|comgr)/"
)
_SEED = 'mkdir -p "$1" && echo "CMAKE_PROJECT_INCLUDE:FILEPATH=$2" >> "$1/CMakeCache.txt"'


@dataclass(eq=False)
class _Process:
    """One run of a test's command, with one of its cases or with all."""

    test: CTest
    cases: tuple[Case, ...]
    trace: Trace = field(default_factory=Trace)
    programs: set[Unit] = field(default_factory=set)
    finished: bool = False

    @property
    def ids(self) -> list[str]:
        return [self.test.case_id(case.name) for case in self.cases] or [self.test.id]


class Recorder:
    """Makes the record, if the workspace wants one. Where it cannot, the suite's selection stays static."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._wanted = workspace, workspace.records
        self._session: _Session | SuiteError | None = None

    async def prepare(self) -> None:
        """Copy the checkout. Call it before anything is built there."""
        if self._wanted:
            self._wanted = False
            try:
                self._session = _Session(await Instrumented.copy_of(self._workspace))
            except SuiteError as error:  # The tests still run.
                self._session = error

    async def footprints(self, wanted: Collection[str]) -> Footprints | None:
        if isinstance(self._session, SuiteError):
            raise self._session
        return await self._session.footprints(wanted) if self._session else None


class _Session:
    def __init__(self, copy: Instrumented) -> None:
        self._copy = copy
        self._since = time.time()
        self._workspace = copy.workspace({})
        self._programs = Programs(copy.root, copy.read)

    async def footprints(self, wanted: Collection[str]) -> Footprints:
        """Build, run the tests with these ids, and say what each used. Raise SuiteError if none can tell."""
        known, targets, build = await self._build()
        tests = in_order(with_fixtures([t for t in known if any(id in wanted for id in t.ids)], known))
        processes = [process for test in tests for process in _processes(test)]
        await self._run(processes)
        entered = build.entered.union(*(process.trace.entered for process in processes))
        attribution = Attribution(self._copy, build, await source_lines(self._workspace, entered))
        used = self._used(processes, attribution, self._plugins(targets))
        # A disabled test uses nothing for as long as it stays so.
        off = {id for test in tests for id in test.ids} - used.keys()
        off -= {test.id for test in tests if not test.disabled}
        watched = {id: units for id, units in used.items() if units is not None}
        archived = [path for target in targets if target.type == "STATIC_LIBRARY" for path in target.sources]
        found = attribution.footprints(watched | {id: set() for id in off}, archived)
        for process in processes:
            if process.cases[1:]:
                found.users[Unit(UnitKind.PROCESS, name=process.test.name)] += process.ids
                # A case that was not watched may use any state.
                found.users[USES_PROCESS] += (id for id in process.ids if id not in watched)
        return found

    async def _build(self) -> tuple[list[CTest], Sequence[Target], Trace]:
        copy, plain = self._copy, self._workspace
        for value in (copy.variables.get(name, "") for name in ("PATH", "LD_LIBRARY_PATH", "LD_PRELOAD")):
            for path in copy.inside(filter(os.path.isabs, value.split(":"))):
                if Path(path).is_relative_to(str(plain.suite.build_dir)):
                    raise SuiteError(f"A variable leads the tests to {path} of the plain build")
        log, env = copy.listen(copy.variables)
        project = Project(copy.workspace(env))
        options = copy.folder / "instrument.cmake"
        await plain.run("sh", "-c", _SEED, "sh", project.folder, options, timeout=plain.suite.build_timeout)
        return await project.built_tests(), project.targets or (), copy.take(log)

    async def _run(self, waiting: Sequence[_Process]) -> None:
        while waiting:
            batch = dict(map(self._traced, waiting[:_BATCH]))
            results = await run_batch(self._workspace, list(batch))
            for step, ended in results.items():
                process, log, notes = batch.pop(step)
                process.trace, process.programs = self._copy.take(log), self._programs.take(notes)
                # Among others, a case that merely fails cuts short only itself.
                ends = (*_FINISHED, Status.FAILED) if process.cases[1:] else _FINISHED
                process.finished = len(ended) >= len(process.ids) and all(r.status in ends for r in ended)
            waiting = [*(process for process, _, _ in batch.values()), *waiting[_BATCH:]]

    def _traced(self, process: _Process) -> tuple[Step, tuple[_Process, Path, Path]]:
        test = process.test
        log, env = self._copy.listen(test.environment(self._copy.variables))
        notes, more = self._programs.listen(self._copy.folder)
        test = test.extended((), env | more)
        # The shell logs that it starts the command, which shows one that does not load the tracer.
        command = ("/bin/sh", "-c", 'exec "$@"', "sh", *test.command)
        properties = {**test.properties, "TIMEOUT": (str(test.timeout * SLOWDOWN),)}
        return Step(replace(test, command=command, properties=properties), process.cases), (
            process,
            log,
            notes,
        )

    def _plugins(self, targets: Sequence[Target]) -> dict[str, Collection[str]]:
        """Map the libraries that nothing is linked with to their sources."""
        linked = {id for target in targets if target.artifacts for id in target.dependencies}
        return {
            self._copy.real_path(path): target.sources
            for target in targets
            if target.type == "MODULE_LIBRARY"
            or (target.type == "SHARED_LIBRARY" and target.id not in linked)
            for path in target.artifacts
        }

    def _used(
        self, processes: Sequence[_Process], attribution: Attribution, plugins: Mapping[str, Collection[str]]
    ) -> dict[str, set[Unit] | None]:
        """Return the units of each test and of the work that it relies on, or None if some were not seen."""
        by_id: dict[str, list[set[Unit] | None]] = defaultdict(list)
        by_name: dict[str, list[set[Unit] | None]] = defaultdict(list)
        by_file: dict[str, set[Unit] | None] = {}
        for process in processes:
            test, trace = process.test, process.trace
            read, written = self._state(trace.read), self._state(trace.written)
            own = attribution.units(trace, plugins) if process.finished else None
            if any(map(self._is_from_plain_run, read - written - by_file.keys())):
                own = None
            earlier = [units for name in test["DEPENDS"] for units in by_name[name]]
            earlier += (by_file[path] for path in read if path in by_file)
            units = _union([own, process.programs, *earlier])
            # What the cases execute only when they share a process is charged to each of them.
            together = units - (_union(by_name[test.name]) or set()) if units and process.cases[1:] else units
            for id in process.ids:
                by_id[id].append(together)
            by_name[test.name].append(units)
            by_file |= {
                path: _union([units, by_file.get(path, set())]) if path in read else units for path in written
            }
        return {id: _union(parts) for id, parts in by_id.items()}

    def _state(self, paths: Collection[str]) -> set[str]:
        """Return the files through which one test may pass work on to another."""
        driver = self._copy.real_path(self._workspace.env["POCL_CACHE_DIR"])
        found = map(self._copy.real_path, (path for path in paths if not _NO_TEST_STATE.search(path)))
        return {path for path in found if not path.startswith(f"{driver}/")}

    def _is_from_plain_run(self, path: str) -> bool:
        """Return whether the run that gave the verdicts left this file, whose making was not watched."""
        file = Path(path)
        with suppress(OSError):
            is_ours = file.is_relative_to(self._copy.folder.parent)
            return not is_ours and file.is_file() and file.stat().st_mtime >= self._since
        return False


def _processes(test: CTest) -> list[_Process]:
    """Give each case a process, so that it does for itself what a first case does for all."""
    cases = tuple(case for case in test.cases if not case.disabled)
    if test.disabled or not test.command or (test.cases and not cases):
        return []
    alone = [_Process(test, (case,)) for case in cases] if cases[1:] else []
    return [*alone, _Process(test, cases)]


def _union(parts: Sequence[set[Unit] | None]) -> set[Unit] | None:
    return None if None in parts else set().union(*filter(None, parts))

"""The warm worker: one pytest session that collects once, then runs each test that it is asked for.

It is copied into the project's own environment: Python 3.9, pytest 7 and nothing else. It speaks JSON lines
over a socket; `adapters/pytest_worker.py` is the other end.
"""

from __future__ import annotations

import faulthandler
import gc
import json
import os
import runpy
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from importlib import _bootstrap_external, import_module
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any, NamedTuple

import pytest
from _pytest.assertion import rewrite

from . import interpreter, marker, outcomes
from .overrides import Overrides
from .parallel import Parallel
from .shared_state import SharedState

# Options, usually from `addopts`, that would drop tests, move them to other processes or wait for a person.
_OVERRIDES: dict[str, object] = {
    **dict.fromkeys(("lf", "failedfirst", "newfirst", "stepwise", "stepwise_skip", "stepwise_reset"), False),
    **dict.fromkeys(("looponfail", "distload", "usepdb", "trace", "cacheclear"), False),
    **{"maxfail": 0, "numprocesses": 0, "dist": "no", "tx": [], "color": "no"},
    # A failure is compared with the base's, so it shows the failing lines and no source around them.
    **{"tbstyle": "short", "showlocals": False, "fulltrace": False},
}
_MESSAGE_CHARACTERS = 1 << 16


class WorkerOptions(NamedTuple):
    folder: str
    """This worker's own folder, which holds the `output` pipe."""
    args: list[str]
    only: list[str] | None
    """The files to collect, if not all."""
    avoid: list[str]
    overridden: list[str]
    built: bool
    tracks_state: bool
    timeout: float
    log_characters: int
    number: int
    """Which of the job's workers this is."""
    workers: int | None
    trace: str | None
    """The folder to write to, if tests are recorded."""


class WorkerPlugin:
    def __init__(self, options: WorkerOptions, channel: IO[bytes], disabled: marker.DisabledMarker) -> None:
        self._options, self._disabled = options, disabled
        self._root = Path.cwd()
        self._environment = interpreter.describe()
        self._parallel = Parallel(options.number, options.workers)
        self._overrides = Overrides(options.overridden, self._id) if options.overridden else None
        self._channel = channel
        self._terminal = sys.stdout
        self._reports: list[pytest.TestReport] = []
        self._asserted: list[str] = []
        self._held: list[str] = []
        self.running = ""
        """The id of the test that runs, or ran last."""
        self._state = SharedState(self._root) if options.tracks_state else None
        self._wanted = {
            str(place) for path in options.only or () for place in (Path(path), *Path(path).parents)
        }

    def _send(self, **message: object) -> None:
        self._channel.write(json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n")
        self._channel.flush()

    def _path(self, path: Path) -> str:
        return os.path.relpath(path, self._root)

    def _id(self, node: pytest.Item | pytest.Collector) -> str:
        _, separator, names = node.nodeid.partition("::")
        return self._path(node.path) + separator + names

    def _result(self, test: str, status: str, message: str, log: str, **fields: object) -> dict[str, object]:
        half = self._options.log_characters // 2
        if len(log) > 2 * half:
            log = f"{log[:half]}\n[...]\n{log[-half:]}"
        return {"id": test, "status": status, "message": message[:_MESSAGE_CHARACTERS], "log": log, **fields}

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> None:
        """Start the garbage collector before the project's code loads, and keep pytest's objects from it."""
        gc.freeze()
        gc.enable()
        self._parallel.name_process(early_config)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Iterator[None]:
        self._parallel.read_options(config)
        vars(config.option).update({k: v for k, v in _OVERRIDES.items() if hasattr(config.option, k)})
        config.pluginmanager.register(self._disabled, marker.NAME)
        if self._overrides:
            config.pluginmanager.register(self._overrides)
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        if own_cache := getattr(session.config, "cache", None):
            own_cache._cachedir = Path(self._options.folder, "cache")
        # Tests write to a pipe, as pytest's own capture would lose a crashing driver's last words.
        output = os.open(Path(self._options.folder, "output"), os.O_WRONLY)
        os.dup2(output, 1)
        os.dup2(output, 2)
        sys.stdout = sys.__stdout__

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        if self._state:
            self._state.start()

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        # Naming the files as arguments would bring back those that the project's own config leaves out.
        path = self._path(collection_path)
        unwanted = self._options.only is not None and path not in self._wanted
        return (path in self._options.avoid or (unwanted and collection_path.name != "__init__.py")) or None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Iterator[None]:
        in_file = isinstance(collector, (pytest.File, pytest.Class)) and not isinstance(
            collector, pytest.Package
        )
        path = self._path(collector.path)
        self._send(collecting=path if in_file else "")
        if self._state and in_file and isinstance(collector, pytest.File):
            self._state.collecting(collector.path)
        made: Any = yield
        report = made.get_result()
        self._send(collecting="")
        if report.passed:
            return
        if report.skipped:
            status, message = "skipped", outcomes.skip_reason(report)
        else:
            status, message = "failed", outcomes.failure_message(report, self._root)
        result = self._result(
            self._id(collector), status, message, report.longreprtext, in_setup=report.failed
        )
        if report.failed and not in_file:
            self._send(fatal=result)
        else:
            off = {"off": status, "reason": message} if report.skipped else {}
            self._send(test={"id": result["id"], "path": path, **off}, result=result)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Iterator[None]:
        made: Any = yield
        if call.excinfo and made.get_result().failed:
            self._held += outcomes.numbers_held(call.excinfo.tb, self._root)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        yield
        if self._state and fixturedef.scope != "function":
            name = f"{fixturedef.baseid}::{fixturedef.argname}".lstrip(":")
            self._state.fixture_made(name, (fixturedef.cached_result or [None])[0])
            fixturedef.addfinalizer(partial(self._state.fixture_ending, name))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reports.append(report)

    def _keep_asserted_values(self) -> None:
        """Note each value that a failed `assert` shows. pytest shortens them, which could hide a change."""
        shorten = rewrite._saferepr

        def note_and_shorten(value: object) -> str:
            if text := outcomes.in_full(value):
                self._asserted.append(text)
            return shorten(value)

        vars(rewrite)["_saferepr"] = note_and_shorten

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        items = self._announce(session.items)
        self._keep_asserted_values()
        ids = list(items)
        in_order = {ids[index]: test for index, test in enumerate(ids[1:])}
        for line in self._channel:
            test, following = json.loads(line)
            self._run(test, items[test], items.get(following))
            if self._state and in_order.get(test, following) != following:
                self._send(left=self._state.changes_before_gap())
            elif self._state:
                ends_file = following not in items or items[following].path != items[test].path
                self._send(left=self._state.changes() if ends_file else {})
        return True

    def _announce(self, collected: list[pytest.Item]) -> dict[str, pytest.Item]:
        items: dict[str, pytest.Item] = {}
        for item in collected:
            test = self._id(item)
            while test in items:  # Plugins may collect two tests under one id.
                test += "'"
            items[test] = item
            off, reason = outcomes.listed_off(item, self._disabled)
            file, line, _ = item.reportinfo()
            line = line + 1 if line is not None and line >= 0 and Path(file) == item.path else None
            listed = {"id": test, "path": self._path(item.path), "line": line, "off": off, "reason": reason}
            listed["tie"] = self._parallel.tie(test, item)
            self._send(test=listed, once=not isinstance(item, pytest.Function))
        if self._state:
            self._state.collected()
        left = self._state.changes() if self._state else {}
        self._send(
            ready=True,
            environment=self._environment,
            workers=self._parallel.workers,
            left=left,
            installed=list(_installed_copies(self._root, built=self._options.built)),
        )
        return items

    def _run(self, test: str, item: pytest.Item, following: pytest.Item | None) -> None:
        self.running = test
        self._reports.clear()
        self._asserted.clear()
        self._held.clear()
        marks, started = list(item.own_markers), time.perf_counter()
        faulthandler.dump_traceback_later(self._options.timeout, file=self._terminal)
        item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        faulthandler.cancel_dump_traceback_later()
        seconds = time.perf_counter() - started
        status, message = outcomes.status_and_message(self._reports, self._root)
        failures = outcomes.failed_tries(self._reports)
        retried = status == "passed" and (bool(failures) or outcomes.retried_by_flaky(item))
        if retried:
            message = (
                outcomes.failure_message(failures[0], self._root) if failures else "It passed on a retry"
            )
        log = [outcomes.failure_log(report) for report in failures]
        log += ["--- Values in full ---", *self._asserted] if failures and self._asserted else []
        log += ["--- Numbers in the failing frames ---", *self._held] if failures and self._held else []
        log += [f"--- {title} ---\n{text}" for last in self._reports[-1:] for title, text in last.sections]
        # A rerun must not see the marks, the logging or the instance of this run.
        item.own_markers[:] = marks
        item._report_sections.clear()
        if getattr(item, "cls", None) and hasattr(item.parent, "newinstance"):
            vars(item).pop("_instance", None)
            vars(item).pop("_obj", None)
        in_setup = any(report.failed and report.when == "setup" for report in failures)
        fields = {"seconds": seconds, "in_setup": in_setup, "retried": retried}
        self._send(result=self._result(test, status, message, "\n".join(log), **fields))


def _installed_copies(root: Path, *, built: bool) -> Iterator[str]:
    """Yield the folders of the checkout's packages whose names import a copy from elsewhere.

    After a build, a copy with the same Python files is taken for the one that the build installed.
    """
    library = Path(os.__file__).resolve().parent
    for home in (".", "src", "python", "lib"):
        for package in sorted(file.parent for file in (root / home).glob("*/__init__.py")):
            with suppress(ImportError, ValueError, OSError):
                spec = find_spec(package.name) if package.name.isidentifier() else None
                if not (spec and spec.has_location and spec.origin) or package.name in ("test", "tests"):
                    continue
                found = Path(spec.origin).resolve()
                elsewhere = not (found.is_relative_to(root) or found.is_relative_to(library))
                is_copy = elsewhere or {"site-packages", "dist-packages"} & set(found.parts)
                if is_copy and (not built or _differs(package, found.parent)):
                    yield str(package.relative_to(root))


def _differs(package: Path, copy: Path) -> bool:
    pairs = ((file, copy / file.relative_to(package)) for file in package.rglob("*.py"))
    return any(other.is_file() and own.read_bytes() != other.read_bytes() for own, other in pairs)


def _keep_bytecode_out_of(root: Path, folder: Path) -> None:
    """Cache the checkout's bytecode in `folder`: a file edited within a second can match its old one."""

    def is_own(source: str | Path) -> bool:
        path = Path(source).absolute()
        return path.is_relative_to(root) and "site-packages" not in path.relative_to(root).parts

    def place(source: str | Path) -> Path:
        return folder / "bytecode" / Path(source).absolute().relative_to(root).parent

    python_cache, pytest_cache = _bootstrap_external.cache_from_source, rewrite.get_cache_dir

    def cache_from_source(source: str, *args: Any, **keywords: Any) -> str:
        usual = python_cache(source, *args, **keywords)
        return str(place(source) / Path(usual).name) if is_own(source) else usual

    vars(_bootstrap_external)["cache_from_source"] = cache_from_source
    vars(rewrite)["get_cache_dir"] = lambda source: place(source) if is_own(source) else pytest_cache(source)
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"  # For the programs that tests start.


def _recorder(folder: Path, trace: Path, worker: WorkerPlugin) -> object:
    """Start the recorder, from the folder in which child processes find it too."""
    sys.path.append(str(folder / "startup"))
    # Not named by process id, which is the same for every worker in a sandbox.
    (own := trace / folder.name).mkdir()
    lines = trace / f"{folder.name}.jsonl"
    return import_module("kernelgate_recorder.plugin").Recorder(own, lines, lambda: worker.running)


def main() -> None:
    folder = Path(sys.path.pop(0))
    link = socket.socket(fileno=int(sys.argv[-1]))
    link.set_inheritable(False)
    link.setblocking(True)
    channel: Any = link.makefile("rwb")
    # Until the options come, the device may be busy with its health check, so no plugin or test is loaded.
    options = WorkerOptions(**json.loads(channel.readline()))
    sys.path.append(str(Path.cwd()))  # As `python -m pytest` does, but never hiding an installed package.
    _keep_bytecode_out_of(Path.cwd(), folder)
    expression = cache(lambda: runpy.run_path(str(folder / "BooleanExpression.py"))["BooleanExpression"])
    features = set(os.environ["KERNELGATE_FEATURES"].split())
    # pytest's own report and tracebacks of crashes stay on the real output.
    sys.stdout = os.fdopen(os.dup(1), "w", buffering=1, errors="replace")
    faulthandler.enable(sys.stdout)
    disabled = marker.DisabledMarker(lambda on: bool(expression().evaluate(on, features)))
    worker = WorkerPlugin(options, channel, disabled)
    sys.argv = ["pytest", *options.args]
    recorders = [_recorder(folder, Path(options.trace), worker)] if options.trace else []
    sys.exit(pytest.main([*options.args, "--capture=no"], plugins=[worker, *recorders]))

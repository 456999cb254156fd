"""A program that runs lit inside the job, one test for each request.

lit's own `main` reads the arguments, discovers and filters; only its loop over the tests is replaced.
Usage: lit_driver.py [lit's arguments] SOCKET. Each message, either way, is a line of JSON.
"""

from __future__ import annotations

import copy
import gc
import json
import os
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn


@contextmanager
def quick_imports() -> Iterator[None]:
    """Spare lit two modules that it imports and does not need here. They are half of its start-up."""
    unused = [name for name in ("unittest", "urllib.request") if name not in sys.modules]
    for name in unused:
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name])["TestCase"] = object
    gc.disable()
    yield
    gc.freeze()
    gc.enable()
    for name in unused:
        del sys.modules[name]  # A config that imports one gets the real module.


with quick_imports():
    import lit.formats
    import lit.LitConfig
    import lit.main
    import lit.Test
    import lit.TestRunner
    import lit.worker
    from lit.TestingConfig import TestingConfig

_OUTPUT_CHARACTERS = 1 << 19


def inherited(names: list[str]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


def offer(config: Any, features: list[str], env: dict[str, str], defaults: dict[str, str]) -> None:
    config.environment = {**defaults, **config.environment}
    config.available_features = {*config.available_features, *features}
    for name, value in env.items():
        # A search path that the config extended already holds the value.
        if name not in config.environment or f":{value}:" not in f":{config.environment[name]}:":
            config.environment[name] = value


def offer_to_configs(features: list[str], env: dict[str, str], pinning: list[str], passed: list[str]) -> None:
    """Add features and variables before a suite's config loads, and again after, as it may reset them.

    lit drops most inherited variables. Those in `pinning` always reach the tests, and those in `passed` do
    unless the config sets them.
    """
    env, defaults = inherited(pinning) | env, inherited(passed)
    load = TestingConfig.load_from_path

    def load_with_offer(config: Any, path: str, lit_config: Any) -> None:
        outermost = not hasattr(config, "kernelgate_offered")
        config.kernelgate_offered = True  # Local configs inherit this, and may take a feature away.
        if outermost:
            offer(config, features, env, defaults)
        load(config, path, lit_config)
        if outermost:
            offer(config, features, env, defaults)

    TestingConfig.load_from_path = load_with_offer


def accept_older_configs() -> None:
    """Allow two things that older configs do and lit 23 refuses. A project cannot choose our lit."""
    settings = lit.LitConfig.LitConfig
    timeout = settings.maxIndividualTestTime

    def set_once(self: Any, seconds: int) -> None:
        if not hasattr(self, "_maxIndividualTestTime"):
            timeout.fset(self, seconds)

    settings.maxIndividualTestTime = timeout.setter(set_once)
    construct = lit.formats.ShTest.__init__

    def allow_external(self: Any, execute_external: bool = False, *args: Any, **kwargs: Any) -> None:
        construct(self, False, *args, **kwargs)
        self.execute_external = execute_external

    lit.formats.ShTest.__init__ = allow_external


def unrun_copy(test: Any) -> Any:
    fresh = copy.copy(test)
    fresh.xfails, fresh.requires, fresh.unsupported = [*test.xfails], [*test.requires], [*test.unsupported]
    fresh.config = copy.copy(test.config)
    fresh.config.environment = dict(test.config.environment)
    return fresh


def override(test: Any) -> None:
    """Make a test run and count, whatever its conditions and its config's."""
    test.xfail_not = test.unsupported_not = True
    test.config.unsupported, test.config.limit_to_features = False, ()
    # Without a feature that the test requires, `%if` could leave out the very commands that need it.
    with suppress(OSError):
        if b"%if" not in Path(test.getSourcePath()).read_bytes():
            test.getMissingRequiredFeatures = list


def off_status(test: Any) -> tuple[str | None, str]:
    """Return the status of a test that is off, and why. A custom format has to be run to tell."""
    if test.config.unsupported:
        return "skipped", "Its lit config sets `config.unsupported`"
    test_format = test.config.test_format
    if getattr(type(test_format), "execute", None) is not lit.formats.ShTest.execute:
        return None, ""
    test = unrun_copy(test)
    with suppress(ValueError, OSError):  # Running it reports the mistake.
        needs_script = not test_format.preamble_commands
        parsed = lit.TestRunner.parseIntegratedTestScript(test, require_script=needs_script)
        if isinstance(parsed, lit.Test.Result):
            return (None, "") if parsed.code.isFailure else ("skipped", parsed.output)
        if test.isExpectedToFail():
            return "expected_failure", f"XFAIL: {', '.join(test.xfails)}"
    return None, ""


class Server:
    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        connection = socket.socket(fileno=descriptor)
        self.requests = map(json.loads, connection.makefile("rb"))
        self._connection = connection
        self._sending = threading.Lock()

    def serve(self, tests: list[Any], lit_config: Any, options: Any, _discovered: int) -> NoReturn:
        if options.noExecute:
            sys.exit("error: with --no-execute, lit passes tests without running them; remove it from `args`")
        listing = []
        for test in tests:
            off, reason = off_status(test)
            path = test.getFilePath().encode(errors="backslashreplace").decode()  # It may not be UTF-8.
            listing.append({"path": path, "off": off, "reason": reason})
        self._send({"tests": listing, "workers": options.workers, "timeout": options.maxIndividualTestTime})
        groups = {name: threading.Semaphore(n) for name, n in lit_config.parallelism_groups.items() if n}
        for request in self.requests:
            test = unrun_copy(tests[request["index"]])
            if request["override"]:
                override(test)
            environment = test.config.environment
            environment.update(request["env"])
            if redirect := os.environ.get("KERNELGATE_REDIRECT"):  # lit does not pass PYTHONPATH on.
                environment["PYTHONPATH"] = ":".join(filter(None, (redirect, environment.get("PYTHONPATH"))))
            group = test.config.parallelism_group
            turn = groups.get(group(test) if callable(group) else group, nullcontext())
            arguments = (request["index"], test, lit_config, turn)
            threading.Thread(target=self._execute, args=arguments, daemon=True).start()
        sys.exit(0)

    def _execute(self, index: int, test: Any, lit_config: Any, turn: Any) -> None:
        with turn:
            errors = lit_config.numErrors
            test.setResult(lit.worker._execute(test, lit_config))
        code, output = test.result.code, str(test.result.output)
        if lit_config.numErrors > errors and not code.isFailure:
            code, output = lit.Test.UNRESOLVED, f"error: lit's test format reported an error\n{output}"
        if len(output) > 2 * _OUTPUT_CHARACTERS:
            output = f"{output[:_OUTPUT_CHARACTERS]}\n[...]\n{output[-_OUTPUT_CHARACTERS:]}"
        outcome = {"code": code.name, "failure": code.isFailure, "seconds": test.result.elapsed}
        self._send({"index": index, **outcome, "output": output.encode(errors="replace").decode()})

    def _send(self, message: object) -> None:
        with self._sending:
            self._connection.sendall(f"{json.dumps(message)}\n".encode())


def main() -> None:
    server = Server(int(sys.argv.pop()))
    offer_to_configs(**next(server.requests))
    accept_older_configs()
    sys.argv[0] = "lit"
    lit.main.run_tests = server.serve
    lit.main.main()


if __name__ == "__main__":
    main()

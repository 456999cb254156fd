"""An adapter that starts no test tool, for tests of what a job and the verdict do with results.

It reads a sliver of each syntax. The real adapters have their own tests, and each kind of change
also has one test that runs the real tool.
"""

import subprocess

import pytest

from kernelgate.model.results import ListedTest, Result, Status
from kernelgate_runner.adapters.base import Adapter, NoTestsError, SuiteError


class InProcessAdapter(Adapter):
    _tests = None

    async def list_tests(self, paths=None):
        root, suite = self.workspace.checkout.root, self.workspace.suite
        if suite.build and subprocess.run(suite.build, shell=True, cwd=root).returncode:
            raise SuiteError("the build failed")
        self._read()
        if not self._tests:
            raise NoTestsError("no tests")
        return [test for test, _ in self._tests.values() if paths is None or test.path in paths]

    def _read(self):
        root, suite = self.workspace.checkout.root, self.workspace.suite
        self._tests = {}
        for file in sorted((root / suite.root).rglob("*")):
            path = str(file.relative_to(root))
            if file.suffix == ".test":
                self._read_lit(path, file.read_text())
            elif file.match("test_*.py"):
                self._read_python(path, file.read_text())

    def _read_lit(self, path, text):
        def run():
            assert "RUN: false" not in text

        off = Status.SKIPPED if "UNSUPPORTED:" in text or "REQUIRES:" in text else None
        self._tests[path] = ListedTest(id=path, path=path, off=off), run

    def _read_python(self, path, text):
        module = {"__file__": str(self.workspace.checkout.root / path)}
        exec(text, module)
        for name, function in module.items():
            if name.startswith("test_"):
                skipped = any(mark.name == "skip" for mark in getattr(function, "pytestmark", ()))
                test = ListedTest(id=f"{path}::{name}", path=path, off=Status.SKIPPED if skipped else None)
                self._tests[test.id] = test, function

    async def run(self, tests):
        self.workspace.before_tests()
        for test in tests:
            yield Result(id=test.id, status=test.off) if test.off else _run(test, self._tests[test.id][1])

    async def reset(self):
        await super().reset()
        if self._tests:
            self._read()  # New modules stand for a new process.


def _run(test, function):
    try:
        function()
    except Exception as error:
        return Result(id=test.id, status=Status.FAILED, message=f"{type(error).__name__}: {error}")
    return Result(id=test.id, status=Status.PASSED)


@pytest.fixture
def in_process(monkeypatch):
    """Make every job of this test use `InProcessAdapter`."""
    for module in ("testing", "baseline"):
        monkeypatch.setattr(f"kernelgate_runner.jobs.{module}.adapter_for", InProcessAdapter)

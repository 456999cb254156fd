"""Standing in for pytest-xdist, whose options say how the runner is to deal tests out to its workers.

It is copied into the project's own environment with `worker.py`.
"""

from __future__ import annotations

import os
from pathlib import Path

import pytest


class Parallel:
    """What one worker knows of the others. As a plugin, it replaces xdist's `worker_id` fixture."""

    def __init__(self, number: int, workers: int | None) -> None:
        self._name, self._configured = f"gw{number}", workers
        self._dist = "no"
        self.workers = 1

    def name_process(self, early_config: pytest.Config) -> None:
        """Set xdist's variable before any `conftest.py` loads, since those name their resources by it."""
        asked = self._configured or getattr(early_config.known_args_namespace, "numprocesses", None)
        if asked not in (None, 0, 1):
            os.environ["PYTEST_XDIST_WORKER"] = self._name

    def read_options(self, config: pytest.Config) -> None:
        """Learn the number of workers from `-n`, unless the suite has `workers`."""
        options = vars(config.option)
        asked = options.get("numprocesses")
        if asked in ("auto", "logical") and not self._configured:
            asked = config.hook.pytest_xdist_auto_num_workers(config=config)
        self.workers = self._configured or min(asked or 1, options.get("maxprocesses") or asked or 1)
        self._dist = options.get("dist") or "no"
        if self.workers > 1:
            os.environ.update(PYTEST_XDIST_WORKER=self._name, PYTEST_XDIST_WORKER_COUNT=str(self.workers))
            config.pluginmanager.register(self)
            if folder := options.get("basetemp"):  # pytest empties it, under the other workers' feet.
                Path(folder).mkdir(parents=True, exist_ok=True)
                options["basetemp"] = str(Path(folder, self._name))

    def tie(self, test: str, item: pytest.Item) -> str:
        """Return a key that is equal for the tests that `--dist` keeps in one process."""
        if self._dist == "loadfile":
            return test.partition("::")[0]
        if self._dist == "loadscope":
            return test.partition("[")[0].rpartition("::")[0]
        marks = item.iter_markers("xdist_group")
        names = {str(mark.args[0] if mark.args else mark.kwargs.get("name", "default")) for mark in marks}
        return "".join(f"@{name}" for name in sorted(names))

    @pytest.fixture(scope="session")
    def worker_id(self) -> str:
        return self._name

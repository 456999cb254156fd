"""Watching child processes. Each logs what it does as it goes, so that a crash loses nothing."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from types import CodeType
from typing import Any

from .tracer import FOLDER_VARIABLE, PACKAGE, Tracer

CODE = "code"
_STARTUP = f"from {__package__}.children import start_in_child\nstart_in_child(__file__)\n"
_started: list[str] = []


class Log:
    def __init__(self, folder: str, root: str) -> None:
        self._folder, self._root = folder, root
        self._codes: dict[int, CodeType] = {}
        self._events: set[tuple[str, str]] = set()
        self.restart()

    def restart(self) -> None:
        """Begin a log of its own, as a forked process must."""
        self._file = f"{self._folder}/{os.getpid()}-{time.monotonic_ns()}.log"
        self._codes.clear()
        self._events.clear()

    def on_code(self, code: CodeType) -> None:
        if (address := id(code)) in self._codes:
            return
        self._codes[address] = code
        if "-packages" not in code.co_filename and not code.co_filename.startswith("<"):
            line = 0 if code.co_name == "<module>" else code.co_firstlineno
            self._write([CODE, str(Path(code.co_filename).absolute()), line])

    def on_event(self, kind: str, path: str) -> None:
        if (kind, path) not in self._events and path != self._file and kind != PACKAGE:
            self._events.add((kind, path))
            self._write([kind, path])

    def _write(self, entry: list[Any]) -> None:
        with suppress(OSError):  # The job is over, and its folder gone.
            file = os.open(self._file, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
            os.write(file, json.dumps(entry).encode() + b"\n")
            os.close(file)


def start_in_child(startup_file: str) -> None:
    """Watch this process, and then run the `sitecustomize` that ours hides."""
    if _started:  # The hidden one looks for one that it hides, too.
        return
    _started.append(startup_file)
    if given := os.environ.get(FOLDER_VARIABLE):
        folder, root = json.loads(given)
        log = Log(folder, root)
        os.register_at_fork(after_in_child=log.restart)
        Tracer(root, log.on_code, log.on_event).start()
    own = str(Path(startup_file).parent)
    later = sys.path[sys.path.index(own) + 1 :] if own in sys.path else []
    hidden = PathFinder.find_spec("sitecustomize", [folder for folder in later if folder != own])
    if hidden and hidden.loader:
        hidden.loader.exec_module(module_from_spec(hidden))


class Children:
    """The parent's end: it has every Python process from now on keep a log, and reads the logs."""

    def __init__(self, folder: Path, root: str) -> None:
        self.folder = folder
        self._read: dict[str, int] = {}
        folder.mkdir()
        home = Path(__file__).parent.parent
        (home / "sitecustomize.py").write_text(_STARTUP)
        os.environ[FOLDER_VARIABLE] = json.dumps([str(folder), root])
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (str(home), os.environ.get("PYTHONPATH"))))

    def take(self) -> Iterator[tuple[bool, list[Any]]]:
        """Yield each new entry, and whether its process has outlived a test and so may serve others."""
        for file in list(self.folder.iterdir()):
            lives = _is_alive(int(file.name.partition("-")[0]))
            lasting = lives or file.name in self._read
            lines = file.read_bytes().split(b"\n")[:-1]
            for line in lines[self._read.get(file.name, 0) :]:
                yield lasting, json.loads(line)
            self._read[file.name] = len(lines)
            if not lives:
                file.unlink()


def _is_alive(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError:
        return False
    return True

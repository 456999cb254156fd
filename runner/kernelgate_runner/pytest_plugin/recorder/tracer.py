"""Note the code that a Python process executes, and the paths that it touches. It needs only Python 3.9."""

from __future__ import annotations

import gc
import linecache
import os
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import wraps
from stat import S_ISREG
from types import CodeType, FrameType
from typing import Any

FOLDER_VARIABLE = "KERNELGATE_TRACE"
READ, PROBED, LISTED, WRITTEN, VARIABLE, BLIND = "read", "probed", "listed", "written", "variable", "blind"
MADE, FOUND, PACKAGE, FORKED = "made", "found", "package", "forked"
"""A file was created; the project's code used an existing one; a package's code ran; the process forked."""

LIBRARY = os.__file__.rpartition(os.sep)[0]
_HERE = __file__.rpartition(os.sep)[0]
_BUILT_AT = "/kernelgate/src/"
"""The link by which an editable install knows a sandbox's checkout."""
RUNNERS = ("_pytest", "pluggy", "coverage", "kernelgate_worker")
KEYED_BY_INPUT = {"pyopencl", "pycuda", "cupy", "numba", "triton", "torch", "jax", "mako", "hypothesis"}
KEYED_BY_INPUT |= {"numpy", "scipy", "sympy", "mpmath", "pandas", "matplotlib", "grunnur", "pytest"}
"""These packages find what they cache by all that it was made from, so a later test makes that again."""
_COMPILERS = ("pyopencl", "pycuda", "cupy", "numba", "triton")
"""The same holds for what these keep on disk."""
_SHOW_SOURCE = ("warnings", "traceback", "logging", "tracemalloc")
"""These read source only to print it."""
_TOOLS = re.compile(
    r"(.*-)?(cc|gcc|[cg]\+\+|clang(\+\+)?|nvcc|hipcc|icp?x|ptxas|ld|as|ar|objdump|nm)(-[\d.]+)?"
    r"|ldconfig|uname|lscpu|git|nvidia-smi|rocminfo|clinfo"
)
"""Programs that run none of a project's Python."""
_SPAWNS = {"subprocess.Popen": (0, 1, 3), "os.exec": (0, 1, 2), "os.posix_spawn": (0, 1, 2)}
"""The places of the program, its arguments and its environment in each audit event."""


class Tracer:
    """Calls `on_code` with code that starts or resumes, and `on_event` with a kind and a path."""

    def __init__(
        self,
        root: str,
        on_code: Callable[[CodeType], None],
        on_event: Callable[[str, str], None],
    ) -> None:
        self._root, self._on_code, self._on_event = root, on_code, on_event
        self._installed: set[str] = set()
        self._on_call = _call_hook(on_code, on_event, self._installed)
        self._paused = threading.local()
        self._handlers: dict[str, Callable[..., None]] = {
            "open": self._opened,
            "os.listdir": lambda path: self._touch(LISTED, path or "."),
            "os.scandir": lambda path: self._touch(LISTED, path or "."),
            "os.rename": lambda old, new, *_: self._touch(WRITTEN, new),
            "sqlite3.connect": lambda path: self._opened(path, "", os.O_RDWR),
            "ctypes.dlopen": lambda path: self._touch(READ, path),
            "object.__getattr__": self._inspected,
            "sys.settrace": self._displaced,
            "os.system": lambda command: on_event(BLIND, ""),
            "_thread.start_new_thread": self._thread_started,
        }

    def start(self) -> None:
        for name in ("stat", "lstat", "access"):
            self._watch(os, name, PROBED)
        self._watch(linecache, "getlines", READ)  # It opens a file only for the first test that asks.
        self._watch_variables()
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)
        sys.addaudithook(self._audit)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Ignore the paths that this thread touches."""
        before, self._paused.on = getattr(self._paused, "on", False), True
        try:
            yield
        finally:
            self._paused.on = before

    def forget_packages(self) -> None:
        """Report each package anew when its code next runs."""
        self._installed.clear()

    def is_intact(self) -> bool:
        return self._on_call in (sys.gettrace(), sys.getprofile())

    def _displaced(self) -> None:
        """Move to the profiler's hook, which is slower, when a tool such as coverage takes the tracer's."""
        if sys.getprofile() is None:
            sys.setprofile(self._on_call)
            threading.setprofile(self._on_call)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event == "builtins.id" or (event == "object.__getattr__" and args[1] != "__code__"):
            return
        if handler := self._handlers.get(event):
            handler(*args)
        elif places := _SPAWNS.get(event):
            self._spawned(*(args[place] for place in places))

    def _watch(self, module: object, name: str, kind: str) -> None:
        plain = getattr(module, name)

        def watched(*args: Any, **keywords: Any) -> Any:
            self._touch(kind, args[0] if args else keywords.get("path"))
            return plain(*args, **keywords)

        for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            able.update([watched] if plain in able else [])
        setattr(module, name, wraps(plain)(watched))

    def _watch_variables(self) -> None:
        environ: Any = type(os.environ)
        plain, roots = environ.__getitem__, (self._root, _BUILT_AT)

        def watched(mapping: object, name: Any) -> Any:
            caller = _caller(sys._getframe(1))
            if caller and isinstance(name, str) and caller.f_code.co_filename.startswith(roots):
                self._on_event(VARIABLE, f"{name}={caller.f_code.co_filename}")
            return plain(mapping, name)

        environ.__getitem__ = watched

    def _opened(self, path: object, mode: object, flags: int) -> None:
        if mode is None and _package(sys._getframe(2)) == "shutil":
            return  # `rmtree` opens folders by their names within others.
        if not flags & os.O_WRONLY:
            self._touch(READ, path)
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._touch(WRITTEN, path)

    def _touch(self, kind: str, path: object) -> None:
        if getattr(self._paused, "on", False):
            return
        with suppress(TypeError, ValueError, OSError):
            whole = os.path.abspath(os.fsdecode(path))  # type: ignore[arg-type]  # noqa: PTH100
            is_code = whole.endswith((".py", ".pyc"))
            if not ((is_code or kind != READ) and _is_routine(sys._getframe(1))):
                self._on_event(kind, whole)
                if kind == WRITTEN and not _is_file(whole):
                    self._on_event(MADE, whole)
                elif kind in (READ, PROBED) and self._is_for_project(sys._getframe(1)) and _is_file(whole):
                    self._on_event(FOUND, whole)

    def _is_for_project(self, frame: FrameType | None) -> bool:
        """Return whether the project's code is behind this call, so that a file may stand in for its work."""
        while frame and _package(frame) not in (*_COMPILERS, *RUNNERS):
            file = frame.f_code.co_filename
            if file.startswith((self._root, _BUILT_AT)) and not _is_installed(file):
                return True
            frame = None if file.startswith("<frozen importlib") else frame.f_back
        return False

    def _inspected(self, owner: object, name: str) -> None:
        """Count a function as executed when a package takes its bytecode, as a JIT compiler does."""
        frame = sys._getframe(2)
        if not (_is_library(frame) or _package(frame) in RUNNERS):
            for code in gc.get_referents(owner):  # Asking for the attribute would be audited again.
                if isinstance(code, CodeType):
                    self._on_code(code)

    def _thread_started(self, *_: object) -> None:
        if _package(sys._getframe(2)) != "threading":
            self._on_event(BLIND, "")

    def _spawned(self, program: Any, argv: Any, env: Any) -> None:
        """Give up on a test whose child process may run Python that cannot be watched."""
        words = [os.fsdecode(word) for word in ([argv] if isinstance(argv, (str, bytes)) else argv)]
        name = os.fsdecode(program).rpartition(os.sep)[2] if not isinstance(program, int) else ""
        if _TOOLS.fullmatch(name):
            for index, word in enumerate(words[1:]):
                self._touch(WRITTEN if words[index] == "-o" else READ, word)
            return
        variables = os.environ if env is None else env
        search = str(variables.get("PYTHONPATH", "")).split(os.pathsep)
        is_watched = bool(variables.get(FOLDER_VARIABLE)) and _HERE.rpartition(os.sep)[0] in search
        isolated = any(re.match(r"-[a-zA-Z]*[ISE]", word) for word in words)
        if isolated or not (is_watched and name.startswith("python")):
            self._on_event(BLIND, "")


def _call_hook(
    on_code: Callable[[CodeType], None], on_event: Callable[[str, str], None], installed: set[str]
) -> Callable[[FrameType, str, Any], None]:
    def on_call(frame: FrameType, event: str, argument: object) -> None:
        # `f_code` and `id` are audited, which is too slow for every call.
        file = frame.f_globals.get("__file__")
        if type(file) is not str:
            on_code(frame.f_code)
        elif file not in installed:
            if "site-packages" in file or "/dist-packages/" in file:
                installed.add(file)
                on_event(PACKAGE, _package(frame))
            elif file.startswith((LIBRARY, _HERE)):
                installed.add(file)
            else:
                on_code(frame.f_code)

    return on_call


def _is_installed(file: str) -> bool:
    return "site-packages" in file or "/dist-packages/" in file


def _is_file(path: str, stat: Callable[[str], os.stat_result] = os.stat) -> bool:
    """Return whether a regular file exists, asking the `stat` that is not watched."""
    try:
        return S_ISREG(stat(path).st_mode)
    except OSError:
        return False


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _is_library(frame: FrameType) -> bool:
    """Return whether a frame is the standard library's or the recorder's."""
    file = frame.f_code.co_filename
    return file.startswith(("<frozen", _HERE)) or (file.startswith(LIBRARY) and "-packages" not in file)


def _caller(frame: FrameType | None) -> FrameType | None:
    while frame and _is_library(frame):
        frame = frame.f_back
    return frame


def _is_routine(frame: FrameType | None) -> bool:
    """Return whether a path is touched to import it, to collect tests or to print a traceback."""
    while frame and _is_library(frame):
        code = frame.f_code
        importing = code.co_filename.startswith("<frozen importlib") and code.co_name != "get_data"
        if importing or code.co_name == "getframeinfo" or _package(frame) in _SHOW_SOURCE:
            return True
        frame = frame.f_back
    return frame is None or _package(frame) in RUNNERS

"""Preparing a result for the report, so that a failure can be compared with one from another checkout."""

import hashlib
import os
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from kernelgate import limits
from kernelgate.engine.verdict.evidence import SOURCE_LINE, digest
from kernelgate.errors import KernelgateError
from kernelgate.model.results import Result
from kernelgate_runner.adapters.base import Workspace
from kernelgate_runner.adapters.excerpts import clipped
from kernelgate_runner.environments.contained import read_inside
from kernelgate_runner.environments.mounts import FIXED_ROOT

_CUT = "\n[...]\n"
_LFS_START = b"version https://git-lfs"
_LFS_BYTES = range(len(_LFS_START), 200)


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


class Evidence:
    """Fills in what the verdict needs to know about the failures of one checkout."""

    def __init__(self, workspace: Workspace) -> None:
        self._checkout, self._suite = workspace.checkout, workspace.suite
        self._sources: dict[str, list[str]] = {}

    def added_to(self, result: Result, test_file: str | None) -> Result:
        """Return the result with its log clipped and, if it failed, its whole output hashed."""
        if result.status.is_failure:
            message, log = self._portable(result.message), self._portable(result.log)
            text = f"{message}\n{log}"
            if pointer := self._lfs_pointer(text, test_file):
                message += f"\n{pointer} is a Git LFS pointer, not the file itself"
            result = result.model_copy(update={"message": message, "log": log, "checks": self._checks(text)})
            if _CUT not in log:
                result = result.model_copy(update={"digest": digest(result)})
        if len(result.log) > limits.LOG_CHARACTERS:
            return result.model_copy(update={"log": clipped(result.log)})
        return result

    def _portable(self, text: str) -> str:
        """Take out the names of the folders that differ between the sides."""
        scratch = self._checkout.scratch
        text = re.sub(rf"{re.escape(str(scratch))}(?:/[\w.-]+)?", "<scratch>", text)
        for root in filter(None, (self._checkout.root, self._checkout.work_tree, FIXED_ROOT)):
            for name in (str(root), str(root.resolve())):
                text = re.sub(rf"{re.escape(name)}(?![\w.-])", ".", text.replace(f"{name}/", ""))
        return text.replace(f"{scratch.parent}/", "<job>/")

    def _checks(self, text: str) -> str:
        """Hash the source lines that the output points to, each with the count of its twins before it."""
        places = dict.fromkeys((found["path"], int(found["line"])) for found in SOURCE_LINE.finditer(text))
        checks = []
        for path, number in places:
            lines = [] if "site-packages" in path else self._source(path)
            if 0 < number <= len(lines):
                checks.append(f"{lines[number - 1]} {lines[:number].count(lines[number - 1])}")
        return short_hash("\n".join(checks))

    def _source(self, path: str) -> list[str]:
        """Return a file's lines without their spaces, or none if it is not in the checkout."""
        if path not in self._sources:
            self._sources[path] = []
            for folder in (".", self._suite.root, self._suite.build_dir or "."):
                with suppress(KernelgateError):
                    lines = self._read(self._checkout.root / folder / path, limits.SOURCE_BYTES).split(b"\n")
                    self._sources[path] = [b"".join(line.split()).decode(errors="replace") for line in lines]
                    break
        return self._sources[path]

    def _lfs_pointer(self, text: str, test_file: str | None) -> str | None:
        """Return a file that Git LFS has not fetched, if the output or the test's source names one."""
        named = "\n".join([text, *(self._source(test_file) if test_file and self._lfs_pointers else ())])
        return next((path.name for path in self._lfs_pointers if path.name in named), None)

    @cached_property
    def _lfs_pointers(self) -> list[Path]:
        pointers = []
        for folder, folders, files in os.walk(self._checkout.root):
            folders[:] = sorted(name for name in folders if name[0] != "." and name != "site-packages")
            for path in (Path(folder, name) for name in sorted(files)):
                with suppress(OSError, KernelgateError):
                    if path.lstat().st_size in _LFS_BYTES and self._read(path, 200).startswith(_LFS_START):
                        pointers.append(path)
        return pointers

    def _read(self, path: Path, most: int) -> bytes:
        return read_inside(self._checkout.root, Path(os.path.normpath(path)), most)

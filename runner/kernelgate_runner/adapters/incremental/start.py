"""Putting an earlier build's objects into a checkout that was configured from nothing.

Build tools go by times. So each file whose content is as it was gets its old time back, and each other one
a time later than any object's.
"""

import hashlib
import re
import stat
import time
from collections.abc import Mapping
from pathlib import Path
from typing import IO, NamedTuple

from kernelgate.errors import KernelgateError
from kernelgate.syntax.suffixes import C_FAMILY
from kernelgate_runner.adapters.incremental.outputs import CMAKE_NOTES, digests, is_build_output, last_word
from kernelgate_runner.environments.archives import Input, Manifest, printable, scan, set_times, unpack

_HAS_INCLUDE = re.compile(rb"""__has_include(?:_next)?\s*\(\s*[<"]([^>"]+)""")
_UNSEEN_INPUT = b".incbin"
"""The assembler reads this directive's file, and the compiler's notes do not name it."""
_PROSE = (".md", ".rst")
_READ_WHOLE_BYTES = 8 * 1024 * 1024


class Survey(NamedTuple):
    """A checkout's files, just before it is built."""

    inputs: dict[str, Input]
    asked_for: set[str]
    """The base names of the files whose presence the sources test."""
    has_unseen_inputs: bool


def survey_of(root: Path) -> Survey | None:
    """Read every file. Return None if this is no CMake project, or has a name that a manifest cannot hold."""
    stamps = {name: stamp for name, stamp in scan(root).items() if not stat.S_ISDIR(stamp.mode)}
    if not any(name.endswith("CMakeLists.txt") for name in stamps) or not all(map(printable, stamps)):
        return None
    inputs, asked_for, unseen = {}, set(), False
    for name, stamp in stamps.items():
        if stat.S_ISLNK(stamp.mode):
            digest = f"link {str((root / name).readlink())!a}"
        elif name.endswith(C_FAMILY) and stamp.size <= _READ_WHOLE_BYTES:
            text = (root / name).read_bytes()
            digest, unseen = hashlib.sha256(text).hexdigest(), unseen or _UNSEEN_INPUT in text
            asked_for |= {last_word(each.decode("latin-1")) for each in _HAS_INCLUDE.findall(text)}
        else:
            with (root / name).open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        inputs[name] = Input(digest, stamp.mtime_ns)
    return Survey(inputs, asked_for, unseen)


def start_from(archive: IO[bytes], earlier: Manifest, root: Path, survey: Survey) -> set[str]:
    """Bring in as much of the earlier build as a clean build would make alike, and return its names."""
    now, then = survey.inputs, earlier.inputs
    changed = {name for name in {*now, *then} if _digest(now, name) != _digest(then, name)}
    telling = {name for name in changed if not CMAKE_NOTES.search(name)}
    # A file that comes or goes may hide a header, or stop hiding one, and no time shows that.
    moved = {last_word(name) for name in telling if name not in now or name not in then}
    relinked = any(_digest(side, name).startswith("link") for name in telling for side in (now, then))
    if survey.has_unseen_inputs or relinked or moved & (earlier.read | survey.asked_for):
        return set()
    wanted = set(earlier.objects)
    if all(name in now and name in then and name.endswith(C_FAMILY + _PROSE) for name in telling):
        wanted |= set(earlier.linked)
    wanted -= now.keys()
    if earlier.newest_ns >= time.time_ns():  # The other machine's clock is ahead: no change would look new.
        return set()
    try:
        unpack(archive, root, wanted)
    except KernelgateError:
        for name in wanted & scan(root).keys():
            (root / name).unlink()
        raise
    newest = earlier.newest_ns
    times = {name: then[name].mtime_ns for name in now.keys() - changed}
    times |= {name: newest + 1 for name in changed & now.keys() if now[name].mtime_ns <= newest}
    set_times(root, times.items())
    return wanted


def was_misled(earlier: Manifest, root: Path, survey: Survey) -> bool:
    """Return whether the build has generated a header that its tool cannot have noticed.

    That is a new one, which may hide another, or a changed one with an old time, as `cp -p` leaves it.
    """
    now = scan(root)
    made = [n for n in now.keys() - survey.inputs.keys() if now[n].size and last_word(n) in earlier.read]
    return any(
        name not in earlier.generated
        or (digest != earlier.generated[name] and now[name].mtime_ns <= earlier.newest_ns)
        for name, digest in digests(root, [name for name in made if not is_build_output(name)]).items()
    )


def _digest(inputs: Mapping[str, Input], name: str) -> str:
    return inputs[name].digest if name in inputs else "absent"

"""Which of a finished build's files a later build may start from.

Only what compilers and linkers wrote, since their inputs are known. Whatever a custom command made is made
again, because it may read files that it does not declare.
"""

import hashlib
import os
import re
import stat
import uuid
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from kernelgate import limits
from kernelgate.errors import KernelgateError
from kernelgate_runner.adapters.ctest.file_api import Target
from kernelgate_runner.environments.archives import Input, Manifest, Stamp, printable, scan
from kernelgate_runner.environments.contained import read_inside
from kernelgate_runner.environments.mounts import FIXED_ROOT

_OBJECT = re.compile(
    r"(^|/)(\.ninja_(log|deps)|CMakeFiles/[^/]+\.dir/(flags\.make|"
    # FindCUDA's `*_generated_*` objects come from custom commands.
    r"(?!.*_generated_).+\.(c|cc|cpp|cxx|c\+\+|C|cu|hip|h|hxx)\.(o|o\.d|gch|gch\.d|pch|pch\.d|gcno|dwo)))$"
)
_BOOKKEEPING = re.compile(r"(^|/)CMakeFiles/([^/]+\.dir/((compiler_)?depend\.\w+|link\.d)|Progress/.*)$")
CMAKE_NOTES = re.compile(
    r"(^|/)(\.cmake/api/|Testing/|CMakeCache\.txt$|CMakeFiles/(?![^/]+\.dir/|Makefile2$|rules\.ninja$)"
    r"|CMakeFiles/[^/]+\.dir/(compiler_)?depend\.)"
)
"""What differs after each configuring, and reaches a build only through the rules that are generated."""
_READ_FILES = (".o.d", ".gch.d", ".pch.d", ".ninja_deps")
_TOOLS = ("CMakeCache.txt", "/link.txt", "build.ninja", "rules.ninja")
_MODULES = (".mod", ".smod", ".gcm", ".pcm", ".ddi")
"""What one compilation writes for another, and which no note names as its output."""
_WORD = re.compile(rb"[^\s\0-\x1f\x7f-\xff:;=\"'\\]+")


def describe(
    root: Path, inputs: Mapping[str, Input], before: Mapping[str, Stamp], targets: Sequence[Target]
) -> Manifest:
    """Describe a build that began with `inputs`. `before` has the files' stamps of that moment."""
    now = scan(root)
    made = [name for name in now if name not in inputs and not stat.S_ISDIR(now[name].mode)]
    rewritten = digests(root, [name for name in inputs if now.get(name) != before[name]])
    touched = {name for name, digest in rewritten.items() if digest != inputs[name].digest}
    left = {n: Input("" if n in touched else each.digest, before[n].mtime_ns) for n, each in inputs.items()}
    objects = [name for name in made if _OBJECT.search(name) and printable(name)]
    if not objects or any(name.endswith(_MODULES) for name in made):
        return Manifest(inputs=left)
    artifacts = {os.path.relpath(path, root) for t in targets if t.type != "UTILITY" for path in t.artifacts}
    artifacts |= {os.path.relpath((root / name).resolve(), root) for name in artifacts}
    linked = [n for n in made if n in artifacts or os.path.relpath((root / n).resolve(), root) in artifacts]
    others = {name for name in (*made, *touched) if not (is_build_output(name) or CMAKE_NOTES.search(name))}
    read = _words(root, [name for name in objects if name.endswith(_READ_FILES)])
    base_names = frozenset(word.rpartition("/")[2] for word in read)
    named = read | _words(root, [name for name in now if name.endswith(_TOOLS)])
    return Manifest(
        inputs=left,
        objects=tuple(objects),
        # A step after linking, such as copying kernels beside a program, runs only if the program is linked.
        linked=() if others - {*linked} else tuple(linked),
        newest_ns=max(now[name].mtime_ns for name in made),
        read=base_names,
        generated=digests(root, [n for n in made if last_word(n) in base_names and not is_build_output(n)]),
        outside=tuple(sorted(w for w in named if w[0] == "/" and not w.startswith(f"{FIXED_ROOT}"))),
    )


def is_build_output(name: str) -> bool:
    """Return whether a file is a compiler's or the build tool's own."""
    return bool(_OBJECT.search(name) or _BOOKKEEPING.search(name))


def digests(root: Path, names: Iterable[str]) -> dict[str, str]:
    found = {}
    for name in filter(printable, names):
        found[name] = uuid.uuid4().hex  # What cannot be read is like no other file.
        with suppress(KernelgateError):
            found[name] = hashlib.sha256(read_inside(root, root / name, limits.REPORT_BYTES)).hexdigest()
    return found


def _words(root: Path, names: Sequence[str]) -> set[str]:
    """Return all that may be a path in these files. ninja's binary log holds paths as plain text too."""
    found: set[bytes] = set()
    for name in names:
        found.update(_WORD.findall(read_inside(root, root / name, limits.REPORT_BYTES)))
    return {word.decode() for word in found}


def last_word(name: str) -> str:
    """Return the end of a file's name as `Manifest.read` would have it."""
    return bytes([b"", *_WORD.findall(os.fsencode(name))][-1]).decode().rpartition("/")[2]

"""Applying markers' edits to files, and showing the change as a diff that `git apply` accepts."""

import base64
import difflib
import hashlib
import io
import os
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from kernelgate.disabled.markers.data_nodes import document_node, empty_collections
from kernelgate.model.markers import Edit
from kernelgate.syntax.source import SourceFile, UnreadableError

_BINARY_LINE = 52
_LAST_COMMA = re.compile(rb'("(?:[^"\\]|\\.)*+")|,(?: (?=[\]}]))?(?=\s*[\]}])')


def apply_edits(content: bytes, edits: Iterable[Edit]) -> bytes:
    """Apply edits, whose offsets all refer to `content`. They may overlap, as in a shared comment."""
    pieces = []
    position = 0
    for edit in sorted(set(edits), key=lambda e: (e.start, e.end > e.start, -e.end, e.text)):
        if edit.start >= position or edit.end > position:
            pieces += [content[position : edit.start], edit.text.encode(errors="surrogateescape")]
            position = edit.end
    return b"".join([*pieces, content[position:]])


def edited_files(
    contents: Mapping[str, bytes], edits: Iterable[tuple[str, Iterable[Edit]]]
) -> dict[str, bytes]:
    """Return the new content of each file that changes, given each marker's path and edits."""
    by_path: dict[str, list[Edit]] = {}
    for path, more in edits:
        by_path.setdefault(path, []).extend(more)
    return {path: edited_file(path, contents[path], found) for path, found in by_path.items() if found}


def edited_file(path: str, content: bytes, edits: Sequence[Edit]) -> bytes:
    """Apply several markers' edits. Only together do they show which item is last, or that none is left."""
    if path.lower().endswith((".yaml", ".yml")):
        source = SourceFile(path, content)
        with suppress(UnreadableError):  # A lit test may have this ending too.
            edits = [*edits, *empty_collections(source, document_node(source), edits)]
    new = apply_edits(content, edits)
    return _LAST_COMMA.sub(rb"\1", new) if path.endswith(".json") else new


def unified_diff(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> str:
    """Return a git diff of the paths in `new`. Encode it as UTF-8, with no newline translation."""
    return "".join(_file_diff(path, old[path], new[path]) for path in sorted(new) if old[path] != new[path])


def _file_diff(path: str, old: bytes, new: bytes) -> str:
    before, after = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    header = f"diff --git {before} {after}\n"
    # Only a line feed ends a line for git, which `splitlines` would not respect.
    lines = difflib.diff_bytes(
        difflib.unified_diff, list(io.BytesIO(old)), list(io.BytesIO(new)), before.encode(), after.encode()
    )
    body = b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )
    try:
        return header + body.decode()
    except UnicodeDecodeError:
        return header + _binary_diff(old, new)


def _binary_diff(old: bytes, new: bytes) -> str:
    """Return git's ASCII-only binary patch, since JSON and issue bodies can carry only UTF-8."""
    blobs = (
        hashlib.sha1(b"blob %d\0%s" % (len(c), c), usedforsecurity=False).hexdigest() for c in (old, new)
    )
    rows = [f"index {'..'.join(blobs)}", "GIT binary patch", f"literal {len(new)}"]
    packed = zlib.compress(new)
    for start in range(0, len(packed), _BINARY_LINE):
        chunk = packed[start : start + _BINARY_LINE]
        length = chr(ord("A") + len(chunk) - 1 if len(chunk) <= 26 else ord("a") + len(chunk) - 27)
        rows.append(length + base64.b85encode(chunk, pad=True).decode())
    return "\n".join(rows) + "\n\n"


def _quoted(path: str) -> str:
    if re.fullmatch(r"[\w./+-]+", path, re.ASCII):
        return path
    plain = (chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in os.fsencode(path))
    return f'"{"".join(plain)}"'

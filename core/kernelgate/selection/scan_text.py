"""Find the files that a manifest, a template or a script mentions. Any word may be a file's name."""

import re

from kernelgate.frameworks.entry_points import PACKAGING
from kernelgate.selection import kinds
from kernelgate.selection.index import name_of
from kernelgate.selection.scan_python import PythonFile, modules_run_by, scan_python

_VARIABLE = re.compile(r"\$(?:\{[^{}\n]*+\}|\([^()\s]*+\)|\w+)")  # Not `$(cat file)`.
_WORD = re.compile(r"[\w./*+-]+")
_FIELD = re.compile(r"(?<![\w ./+-])[\w ./+-]{1,200}\.[A-Za-z]\w*")  # A name may hold spaces.
_FOR_OTHER_READERS = re.compile(r"README|INSTALL|CHANGES|CREDITS|NEWS|TODO|.*(?:Dockerfile|Doxyfile).*")


def may_mention(path: str) -> bool:
    """Return whether to scan a file for names. Packaging and CMake files are read as build files."""
    name = name_of(path)
    is_text = name.endswith(kinds.MANIFESTS + kinds.TEMPLATES + kinds.SCRIPTS) or "." not in name
    return is_text and name not in (*PACKAGING, "CMakeLists.txt") and not _FOR_OTHER_READERS.fullmatch(name)


def scan_text(path: str, content: bytes) -> PythonFile | None:
    if re.match(rb"#!.*python", content) and (program := scan_python(path, content)):
        return program
    if b"\0" in content:
        return None
    text = content.decode("utf-8-sig", errors="replace")
    is_script = text.startswith("#!") or path.endswith(kinds.SCRIPTS)
    words = {word.rstrip(".") for word in _WORD.findall(_VARIABLE.sub("*", text))}
    names = {word for word in words if is_script or re.search(r"\.[A-Za-z]", word)}
    names.update(field for found in _FIELD.findall(text) if " " in (field := found.strip("- \t")))
    folders = tuple(sorted(word for word in words if is_script or "/" in word))
    return PythonFile(tuple(sorted(modules_run_by(text))), tuple(sorted(names)), folders=folders)

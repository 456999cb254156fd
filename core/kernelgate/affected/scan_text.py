"""What a manifest or a script mentions. Its format is not known, so any word may be a file's name."""

import re

from kernelgate.affected import kinds
from kernelgate.affected.entry_points import PACKAGING
from kernelgate.affected.index import name_of
from kernelgate.affected.scan_python import PythonFile, modules_run_by, scan_python

_VARIABLE = re.compile(r"\$(?:\{[^{}\n]*+\}|\([^()\n]*+\)|\w+)")
_WORD = re.compile(r"[\w./*+-]+")


def may_mention(path: str) -> bool:
    """Packaging and CMake files list a whole project, which says nothing about one test."""
    name = name_of(path)
    return (name.endswith(kinds.MANIFESTS) or "." not in name) and name not in (*PACKAGING, "CMakeLists.txt")


def scan_text(path: str, content: bytes) -> PythonFile | None:
    if re.match(rb"#!.*python", content):
        return scan_python(path, content)
    if b"\0" in content:
        return None
    text = content.decode(errors="replace")
    is_script = text.startswith("#!") or path.endswith(kinds.SCRIPTS)
    words = {word.rstrip(".") for word in _WORD.findall(_VARIABLE.sub("*", text))}
    names = sorted(word for word in words if is_script or re.search(r"\.[A-Za-z]", word))
    return PythonFile(tuple(sorted(modules_run_by(text))), tuple(names))

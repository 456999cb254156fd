"""Rewrite Cython's imports and strings as Python, so that Python's scanner can read them."""

import keyword
import re

_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?c?import[ \t]+(\([^)]*\)|.+)", re.MULTILINE)
_EXTERN = re.compile(r"""\bextern +from +["']<?([^"'>\n]+)""")
_STRING = re.compile(r""""((?:[^"\\\n]|\\.)*+)"|'((?:[^'\\\n]|\\.)*+)'""")
_DIRECTIVE = re.compile(r"""\#[ \t]*(?:include\b|distutils:).*""")
_CALL = re.compile(r"""\b(\w+)\((?:f?("[^"\\\n]*"|'[^'\\\n]*')(?=\)))?""")


def as_python(path: str, content: bytes) -> bytes:
    """Return Python code with the same imports, strings and called names as a Cython file."""
    text = content.decode("utf-8-sig", errors="replace").replace("\r", "").replace("\\\n", " ")
    lines = []
    for package, names in _IMPORT.findall(text):
        for name in re.findall(r"(?:^|[,(])\s*([\w.*]+)", re.sub("#.*", "", names)):
            module = f"{package}{'.' if package.strip('.') else ''}{name}"
            dots = len(module) - len(module.lstrip("."))
            if all(part.isidentifier() or part == "*" for part in module[dots:].split(".")):
                lines.append(f"from {package} import {name}" if package else f"import {name}")
    strings = [double or single for double, single in _STRING.findall(text)] + _DIRECTIVE.findall(text)
    strings += [f'#include "{header}"' for header in _EXTERN.findall(text)]
    strings.append(f"{path.removesuffix('.pyx')}.pxd")
    lines += [f"_ = {string!r}" for string in strings]
    lines += [f"_.{name}({argument or '_'})" for name, argument in set(_CALL.findall(text)) if _is_name(name)]
    return "\n".join(lines).encode()


def _is_name(word: str) -> bool:
    return word.isidentifier() and not keyword.iskeyword(word)

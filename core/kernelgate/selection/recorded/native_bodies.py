"""Which function bodies differ between two versions of a C, C++, CUDA or OpenCL file."""

import re

from kernelgate.syntax.cpp_functions import Function, Outline
from kernelgate.syntax.cpp_tokens import tokens

_STAYS_IN_BODY = re.compile(
    r"# (?:if|el|endif|error|warning|pragma (?:GCC |clang )?(?:unroll|nounroll|loop|omp))"
)
_LEAKS = frozenset({"__COUNTER__", "_Pragma"})
_LINE = re.compile(r"\b(?:__LINE__|__builtin_LINE|source_location\s*::\s*current)\b")


def same_tokens(old: Outline, new: Outline) -> bool:
    return tokens(old.text) == tokens(new.text)


def changed_bodies(old: Outline, new: Outline) -> list[Function] | None:
    """Return the old functions whose bodies changed, or None if anything else did."""
    (old_rest, old_bodies), (new_rest, new_bodies) = _split(old), _split(new)
    if old_rest != new_rest:
        return None
    return [f for f, a, b in zip(old.functions, old_bodies, new_bodies, strict=True) if a != b]


def moved_line_users(old: Outline, new: Outline) -> list[Function]:
    """Return the old functions that take a line's number, if only by the file's macros, and have moved."""
    macros = [name for name, text in old.macros if _LINE.search(text)]
    taking = re.compile("|".join([_LINE.pattern, *(rf"\b{name}\b" for name in macros)]))

    def lines(outline: Outline, function: Function) -> list[int]:
        places = taking.finditer(outline.text, function.start, function.end)
        return [outline.source.line_at(place.start()) for place in places]

    return [a for a, b in zip(old.functions, new.functions, strict=False) if lines(old, a) != lines(new, b)]


def _leaks(body: list[str]) -> bool:
    """Return whether tokens may change the meaning of the text after them, as a `#define` does."""
    return any(token in _LEAKS or (token[0] == "#" and not _STAYS_IN_BODY.match(token)) for token in body)


def preprocessing(body: list[str]) -> list[str]:
    """Return the tokens by which a body may change the text after it, with the conditions around them."""
    return [token for token in body if token in _LEAKS or token[0] == "#"] if _leaks(body) else []


def _split(outline: Outline) -> tuple[list[list[str]], list[list[str]]]:
    """Return the tokens that matter outside the bodies, and those of each body."""
    rest, bodies, start = [], [], 0
    for function in outline.functions:
        bodies.append(tokens(outline.text[function.body : function.end]))
        rest += [tokens(outline.text[start : function.body]), preprocessing(bodies[-1])]
        start = function.end
    return [*rest, tokens(outline.text[start:])], bodies

"""Read a failure's output: whether it is the same as the base's, and whether the environment caused it."""

import difflib
import hashlib
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import islice

from kernelgate.model.results import Result, Status
from kernelgate.syntax.suffixes import C_FAMILY

_NOISE = {
    "<tmp>": r"(?<![\w.])(?:/var)?/tmp/(?:[\w.+-]+/)*|\btmp[a-z0-9_]{8}\b",
    "<address>": r"\b0x(?:0000)?[57f][0-9a-f]{11}\b|(?<= at )0x[0-9a-f]+(?=>)",
    "<time>": r"(?<![\w.])\d+(?:\.\d+)? ?(?:[mµun]?s|m?secs?|(?:milli)?seconds)\b"
    r"|\b(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?",
}
_NOISE_PATTERNS = [(re.compile(pattern), name) for name, pattern in _NOISE.items()]
_OTHER_SOURCES = (
    ".py .pxd .sh .bash .cmake .test .t .ll .mlir .f .rs .go .java .kt .cs .js .ts .rb .pl .jl .lua"
)
_SOURCE = "|".join(map(re.escape, (*C_FAMILY, *_OTHER_SOURCES.split(), "CMakeLists.txt")))
SOURCE_LINE = re.compile(
    rf"(?<![\w./+-])(?P<path>[\w./+-]*(?:{_SOURCE}))(?::|\", line |\((?=\d+(?:,\d+)?\):))"
    r"(?P<line>\d{1,7})(?!\.?\d)(?:[:,]\d+)?"
)
"""A place in a source file, as tools print it. In `diff.max:15` and the like, the number is a value."""
_SCRIPT_LINE = re.compile(r"(?:(?<=: line )|(?<=RUN: at line ))\d+")
_TOKEN = re.compile(r"-?\w+(?:\.\d*(?:e[+-]?\d+)?)?(?:(?<=\de)[+-]\d+)?|\S")
_DIGIT = re.compile(r"\d")
_ENVIRONMENT_ERRORS = (
    # A module, a library or a program is missing.
    r"\b(?:ModuleNotFound|Import)Error\b|: (?:command )?not found$",
    r"error while loading shared libraries|cannot open shared object",
    # There is no space or memory.
    r"no space left on device|disk quota exceeded|too many open files",
    r"out.?of.?(?:host.|device.)?memory|cannot allocate memory|\bMemoryError\b|bad_alloc",
    r"MEM_OBJECT_ALLOCATION_FAILURE|ErrorMemoryAllocation|_ALLOC_FAILED",
    # The driver will not start, or shows no device.
    r"driver version is insufficient|insufficient.?driver|driver/library version mismatch",
    r"(?:failed to|unable to|not) (?:initiali[sz]e|load) (?:\S+ ){0,2}(?:driver|cuda|hip|nvml|gpu)",
    r"(?:driver|cuda|hip) (?:error: )?initiali[sz]ation (?:error|failed)|busy or unavailable",
    r"ERROR_(?:NOT_|UN)INITIALIZED|INCOMPATIBLE_DRIVER",
    r"ERROR_?NO_?DEVICE|(?:PLATFORM|DEVICE)_NOT_(?:FOUND|AVAILABLE)",
    r"\bno (?:(?:cuda|hip|rocm|nvidia|opencl|sycl|gpu|usable)\S* )+(?:device|driver|platform|gpu)",
    r"\bno (?:gpu|device|platform)s? (?:\w+ )?(?:found|available|detected|of requested)",
    # A file was not fetched.
    r"git-lfs|LFS pointer",
)
_ENVIRONMENT = re.compile("|".join(_ENVIRONMENT_ERRORS), re.IGNORECASE)
_MOST_GROWTH = 10
"""A number that varies on the base, such as an error, may be this many times its largest value there."""
_DIFFERENCE_LINES = 8
_WIDTH = 200


def digest(result: Result) -> str:
    """Hash a failure's status and output, less what always differs between two runs."""
    return hashlib.sha256(f"{result.status}\n{_output(result)}".encode(errors="replace")).hexdigest()[:32]


def is_same_failure(failure: Result, base: Iterable[Result]) -> bool:
    """Return whether the base has shown this failure. A value that varies between its runs need not match."""
    alike = [r for r in base if r.digest and (r.status, r.checks) == (failure.status, failure.checks)]
    if any(result.digest == failure.digest for result in alike):
        return True
    if not _is_whole(failure):
        return False
    tokens = _TOKEN.findall(_output(failure))
    samples = [_TOKEN.findall(_output(result)) for result in alike if _is_whole(result)]
    shape = _shape(tokens)
    samples = [sample for sample in samples if _shape(sample) == shape]
    return bool(samples) and all(_fits(token, seen) for token, *seen in zip(tokens, *samples, strict=True))


def difference(failure: Result, base: Sequence[Result]) -> str:
    """Return the first lines in which a failure differs from the closest of the base's failures."""
    lines = _output(failure).splitlines()
    closest = min(base, key=lambda result: len(set(lines) ^ set(_output(result).splitlines())))
    if closest.status is not failure.status:
        return f"- {closest.status}\n+ {failure.status}"
    changes = islice(difflib.unified_diff(_output(closest).splitlines(), lines, n=0), 2, None)
    marked = list(dict.fromkeys(f"{line[0]} {line[1:].strip()}"[:_WIDTH] for line in changes))
    shown = [[line for line in marked if line[0] == sign][: _DIFFERENCE_LINES // 2] for sign in "-+"]
    return "\n".join(shown[0] + shown[1])


def environment_error(result: Result) -> str | None:
    """Return the error, if the test failed for want of a module, a driver, space, memory or its set-up."""
    if not result.status.is_failure:
        return None
    if line := _environment_line(result.message, result.id) or _environment_line(result.log, result.id):
        return line
    return (result.message.partition("\n")[0] or "its set-up failed") if result.in_setup else None


def cacheable(base_results: Sequence[Result]) -> list[Result]:
    """Return the base results that later jobs may use. Keep their logs, which show what varies."""
    doubtful = {
        result.id
        for result in base_results
        if result.status is Status.NOT_RUN
        or (result.status.is_failure and (not result.digest or environment_error(result)))
    }
    return [result for result in base_results if result.id not in doubtful]


def _output(result: Result) -> str:
    return _without_noise(f"{result.message}\n{result.log}")


@lru_cache(maxsize=256)
def _without_noise(text: str) -> str:
    text = _SCRIPT_LINE.sub("<line>", SOURCE_LINE.sub(r"\g<path>:<line>", text))
    for pattern, name in _NOISE_PATTERNS:
        text = pattern.sub(name, text)
    return text


@lru_cache(maxsize=256)
def _environment_line(text: str, test_id: str) -> str | None:
    """Return the first line that reports such an error. A test that is named after one does not count."""
    own = [word for word in re.findall(r"[\w-]+", test_id) if _ENVIRONMENT.search(word)]
    for line in filter(_ENVIRONMENT.search, text.splitlines()):
        if _ENVIRONMENT.search(reduce(lambda rest, word: rest.replace(word, ""), own, line)):
            return line.strip()[:_WIDTH]
    return None


def _is_whole(result: Result) -> bool:
    """Return whether nothing of the output has been clipped or forgotten since it was hashed."""
    return result.digest == digest(result)


def _shape(tokens: Sequence[str]) -> list[str | None]:
    """Blank out the tokens that may be noise: those with a digit. Words never are."""
    return [None if _DIGIT.search(token) else token for token in tokens]


def _fits(token: str, seen: Sequence[str]) -> bool:
    """Return whether a token agrees with those in its place in the base's runs."""
    if token in seen:
        return True
    if len(set(seen)) == 1:
        return False
    with suppress(ValueError):
        return abs(float(token)) <= _MOST_GROWTH * max(abs(float(value)) for value in seen)
    return True

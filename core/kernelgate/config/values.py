"""The types of config values, each of which validates and normalises its text."""

import posixpath
import re
import shlex
from collections.abc import Callable
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

from kernelgate.config.image_names import ImageName
from kernelgate.features import satisfies

Location = tuple[str | int, ...]

_LABEL_LENGTH = 50  # GitHub's limit.
_WILDCARDS = 8  # pathspec backtracks, so each one multiplies the worst case.


class KeyProblem(ValueError):
    """A mistake that a section finds in one of its keys."""

    def __init__(self, problem: str, *at: str | int) -> None:
        super().__init__(problem)
        self.at = at


def _matching(pattern: str, advice: str) -> Callable[[str], str]:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"`{text[:80]}` {advice}")
        return text

    return check


def _text(text: str) -> str:
    if "\0" in text:
        raise ValueError("holds a NUL character; remove it")
    return text


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty; give a value or remove it")
    return _text(text)


def _relative(text: str) -> str:
    path = posixpath.normpath(_filled(text).strip().replace("\\", "/"))
    if re.match(r"/|~/|[A-Za-z]:/", path):
        raise ValueError(f"`{text}` is absolute; write it from the repository root, which is `.`")
    if path.split("/")[0] == "..":
        raise ValueError(f"`{text}` leaves the repository; write it from the repository root")
    return path


def _folder(text: str) -> str:
    if "*" in text:
        raise ValueError(f"`{text}` is a pattern; name one folder")
    return _relative(text)


def _pattern(text: str) -> str:
    from pathspec import GitIgnoreSpec

    pattern = re.sub(r"^(!?)\./", r"\1/", _filled(text).strip())
    if ".." in pattern.lstrip("!").split("/"):
        raise ValueError(f"`{text}` has `..`; write it from the repository root")
    if re.search(r"\\\w|\\\*\*", pattern):
        raise ValueError(f"`{text}` has a backslash; separate folders with `/`")
    if re.search(r"\{.*,.*\}", pattern):
        raise ValueError(f"`{text}` has braces, which gitignore syntax lacks; list each pattern")
    if len(re.findall(r"\*+", pattern)) > _WILDCARDS:
        raise ValueError(f"`{text}` is over the limit of {_WILDCARDS} wildcards; simplify it")
    try:
        GitIgnoreSpec.from_lines([pattern])
    except (ValueError, re.error):
        raise ValueError(f"`{text}` is not a pattern in gitignore syntax") from None
    return "**" if pattern in (".", "/") else pattern


def _expression(text: str) -> str:
    if len(text) > 1000:
        raise ValueError("is over the limit of 1,000 characters")
    try:
        satisfies((), text)
    except ValueError:
        advice = "join features with `&&`, `||`, `!` and parentheses, as in `gpu && !nvidia`"
        raise ValueError(f"`{text.strip()}` is not a feature expression; {advice}") from None
    return " ".join(text.split())


def _label(text: str) -> str:
    if len(text) > _LABEL_LENGTH:
        raise ValueError(
            f"the label has {len(text)} characters and GitHub allows {_LABEL_LENGTH}; shorten it"
        )
    return _filled(text).strip()


def _image(text: str) -> str:
    return str(ImageName.parse(text.strip()))


def _words(value: object) -> object:
    return shlex.split(value) if isinstance(value, str) else value


_NAME_ADVICE = "is not a name; use up to 64 letters, digits, `_`, `.`, `+` and `-`, and [a, b] for a list"

Text = Annotated[str, AfterValidator(_text)]
Filled = Annotated[str, AfterValidator(_filled)]
Name = Annotated[str, AfterValidator(_matching(r"\w[\w.+-]{0,63}", _NAME_ADVICE))]
Feature = Annotated[
    str, AfterValidator(_matching(r"[-+=._a-zA-Z0-9]+", "is not a feature; use letters, digits and `-+=._`"))
]
Variable = Annotated[str, AfterValidator(_matching(r"[^=\s\x00]+", "is not a variable; write `NAME: value`"))]
Color = Annotated[
    str,
    AfterValidator(lambda text: text.removeprefix("#")),
    AfterValidator(_matching(r"[0-9a-fA-F]{6}", 'is not a color; write six hex digits, as in "0e8a16"')),
]
RepositoryName = Annotated[str, AfterValidator(_matching(r"[\w.-]+/[\w.-]+", "must be written `owner/name`"))]
WorkflowFile = Annotated[
    str, AfterValidator(_matching(r"[\w.-]+\.ya?ml", "must be a file name alone, such as `gpu.yml`"))
]
Folder = Annotated[str, AfterValidator(_folder)]
FileGlob = Annotated[str, AfterValidator(_relative)]
Pattern = Annotated[str, AfterValidator(_pattern)]
Expression = Annotated[str, AfterValidator(_expression)]
Image = Annotated[str, AfterValidator(_image)]
Label = Annotated[str, AfterValidator(_label)]
Arguments = Annotated[tuple[Text, ...], BeforeValidator(_words)]
BranchName = Annotated[
    str,
    AfterValidator(
        _matching(
            r"(?!refs/|/|.*\.\.|.*/$)[^\x00-\x20\x7f~^:?*\[\\]{1,250}",
            "is not a branch's name; write it out, such as `main`, with no wildcard and no `refs/heads/`",
        )
    ),
]

"""What a slash command is given, and what it may ask for."""

import re
import shlex
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

from kernelgate.engine.advance import Request
from kernelgate.model.markers import Marker
from kernelgate_bot.github.repository import Access
from kernelgate_bot.publish.markdown import code
from kernelgate_bot.store.rows import StoredCommand
from kernelgate_bot.subject import State

_MOST_CHOICES = 30


class Refusal(Exception):
    """The command changes nothing. The message is Markdown, and is the reply."""


@dataclass(frozen=True)
class Invocation:
    """One use of a command, with all that is needed to decide it."""

    command: StoredCommand
    access: Access
    subject_author: str
    state: State
    repository_labels: list[str]
    markers: Collection[Marker] = ()
    """The disables at the head. Read, like the labels, only for a command that says it needs them."""
    base_tip: str | None = None


@dataclass(frozen=True, kw_only=True)
class Effect(Request):
    """A request to the engine, and what else a command does."""

    plan_again: bool = False
    everything: bool = False
    """Plan every test, whatever the change affects."""
    labels: Mapping[str, bool] = field(default_factory=dict)
    reply: str = ""


@dataclass(frozen=True)
class Command:
    name: str
    example: str
    """Arguments that `/help` shows. They must parse."""
    help: str
    decide: Callable[[Invocation], Effect]
    needs: Access = Access.WRITE
    reads_labels: bool = False
    reads_markers: bool = False
    reads_base: bool = False
    author_may: bool = False
    """The pull request's author needs no access."""

    @property
    def usage(self) -> str:
        return f"/{self.name} {self.example}".strip()


def one_of(values: Iterable[str]) -> str:
    listed = list(values)
    return ", ".join(code(value, 60) for value in listed[:_MOST_CHOICES]) + ", …" * (
        len(listed) > _MOST_CHOICES
    )


def pick(what: str, typed: str, valid: Collection[str]) -> str:
    """Return the valid value that was typed, in any letter case."""
    matches = [typed] if typed in valid else [each for each in valid if each.casefold() == typed.casefold()]
    if len(matches) != 1:
        choices = f"Valid: {one_of(valid)}." if valid else "There is none to choose."
        raise Refusal(f"{code(typed, 60)} is not a valid {what}. {choices}")
    return matches[0]


def read_options(text: str, keys: Collection[str], words: Collection[str] = ()) -> dict[str, str]:
    """Parse `key=value` pairs. One of `words` may stand among them, and is returned under the empty key."""
    lexer = shlex.shlex(
        re.sub(r"""("[^"]*"|'[^']*')|\s*([=,])\s*""", r"\1\2", " ".join(text.split())), posix=True
    )
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        tokens = list(lexer)
    except ValueError:
        raise Refusal("A quotation mark is not closed.") from None
    options: dict[str, str] = {}
    for token in tokens:
        key, equals, value = token.partition("=")
        key, value = (key.lower(), value) if equals else ("", token.lower())
        if not (value and (key in keys if equals else value in words)):
            valid = one_of([*(f"{each}=…" for each in keys), *words])
            raise Refusal(
                f"{code(token, 60)} is not understood. "
                + (f"Valid: {valid}." if valid else "It takes no arguments.")
            )
        if options.setdefault(key, value) != value:
            raise Refusal(f"Give {code(key + '=') if key else 'one of ' + one_of(words)} only once.")
    return options


def require_active(call: Invocation) -> None:
    if not call.state.active:
        raise Refusal("Nothing runs while the pull request is closed or a draft.")


def require_approved(call: Invocation) -> None:
    require_active(call)
    if not call.state.may_run:
        raise Refusal(f"This commit needs approval first: `/ok-to-test {call.state.run.head_sha}`")

"""Speak to the Actions runner through its log, and keep others from doing so."""

import os
import secrets
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from kernelgate.ansi import strip_ansi
from kernelgate_bot.publish.annotations import Annotation

_COMMANDS = {"failure": "error", "warning": "warning", "notice": "notice"}
_MOST_OF_A_LEVEL = 10
"""GitHub shows no more for one step."""
_MESSAGE_CHARACTERS = 4000
_IN_MESSAGE = {ord(character): f"%{ord(character):02X}" for character in "%\r\n"}
_IN_PROPERTY = _IN_MESSAGE | {ord(character): f"%{ord(character):02X}" for character in ":,"}


@contextmanager
def stopped() -> Iterator[None]:
    """Have the runner obey nothing that is printed meanwhile."""
    # It reads the two streams in no fixed order, so a line on the other one could slip past.
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    yield  # After a crash they stay stopped, since the traceback is yet to be printed.
    sys.stderr.flush()
    print(f"\n::{token}::", flush=True)


def annotate(annotations: Iterable[Annotation]) -> None:
    shown = Counter[str]()
    for each in dict.fromkeys(annotations):
        shown[each.level] += 1
        if shown[each.level] <= _MOST_OF_A_LEVEL:
            print(_command(each).encode(errors="replace").decode())


def _command(each: Annotation) -> str:
    place = {"file": each.path, "line": each.line, "endLine": each.end_line} if each.path else {}
    given = {"title": each.title, **place}
    properties = (f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in given.items() if value)
    message = strip_ansi(each.message)[:_MESSAGE_CHARACTERS].translate(_IN_MESSAGE)
    return f"::{_COMMANDS[each.level]} {','.join(properties)}::{message}"

"""The filter of a run's grid, read from an address and written into links."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self
from urllib.parse import parse_qsl, urlencode

_CARRIED = "filter"
"""Holds the grid's filter on a test's page, where `device` and `variant` choose a result."""


class Filter(NamedTuple):
    """What a visitor narrows the grid to, by the parameters' names. Empty fields let everything through."""

    q: str = ""
    show: str = ""
    device: str = ""
    variant: str = ""

    @classmethod
    def read(cls, query: Mapping[str, str], choices: Mapping[str, Sequence[str]]) -> Self:
        """Read a filter in any letter case. An unknown value stays, and matches nothing."""
        return cls(*(_spelled(query.get(name, "").strip(), choices.get(name, ())) for name in cls._fields))

    @classmethod
    def carried(cls, query: Mapping[str, str], choices: Mapping[str, Sequence[str]]) -> Self:
        """Read the filter that `test_query` has written."""
        return cls.read(dict(parse_qsl(query.get(_CARRIED, ""))), choices)

    def unknown(self, choices: Mapping[str, Sequence[str]]) -> list[str]:
        """Return the fields whose value is none of their choices."""
        return [name for name, known in choices.items() if getattr(self, name) not in ("", *known)]

    def admits(self, device: str, variant: str) -> bool:
        return self.device in ("", device) and self.variant in ("", variant)

    def query(self, **changes: str) -> str:
        """Return the end of the grid's address, with some fields changed."""
        return _query(self._asdict() | changes)

    def test_query(self, device: str, variant: str) -> str:
        """Return the end of the address of one result, from which the way back keeps this filter."""
        return _query({"device": device, "variant": variant, _CARRIED: self.query().removeprefix("?")})


def _spelled(typed: str, known: Sequence[str]) -> str:
    alike = (each for each in known if each.casefold() == typed.casefold())
    return typed if typed in known else next(alike, typed)


def _query(values: Mapping[str, str]) -> str:
    given = {name: value for name, value in values.items() if value}
    return f"?{urlencode(given)}" if given else ""

"""Coerce a YAML tree to the shape that a model expects, such as one value to a list of one."""

import difflib
from collections.abc import Iterable
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator

from kernelgate.config.document import Node, repeated_key
from kernelgate.config.values import Location
from kernelgate.errors import ConfigError


def suggestion(word: str, known: Iterable[str]) -> str:
    names = list(known)
    close = difflib.get_close_matches(word.lower()[:100], names, n=1)
    return f"did you mean `{close[0]}`?" if close else f"use one of: {', '.join(names)}"


def _spelling(word: str) -> str:
    return word.strip().lower().replace("-", "_")


def _bare(kind: Any) -> Any:
    """Return the type without its annotations or `| None`."""
    arguments = [argument for argument in get_args(kind) if argument is not NoneType]
    is_optional = get_origin(kind) in (Union, UnionType) and len(arguments) == 1
    return _bare(arguments[0]) if is_optional or get_origin(kind) is Annotated else kind


def _choices(kind: Any) -> list[str]:
    if isinstance(kind, type) and issubclass(kind, Enum):
        return [str(member.value) for member in kind]
    return [str(choice) for choice in get_args(kind)] if get_origin(kind) is Literal else []


class Shaper:
    def __init__(self, path: str) -> None:
        self.path = path
        self.lines: dict[Location, int] = {}

    def shape(self, node: Node, kind: Any, at: Location = ()) -> object:
        """Convert a node to plain data for `kind`, leaving pydantic to report what does not fit."""
        self.lines[at] = node.line
        kind, value = _bare(kind), node.value
        if get_origin(kind) in (tuple, list, set, frozenset):
            if isinstance(value, str) and ", " in value:
                problem = f'`{dotted(at)}` takes a list; write ["a", "b"], or ["a, b"] if the comma is meant'
                raise ConfigError(self.path, node.line, problem)
            items = value if isinstance(value, list) else [] if value is None else [node]
            return [self.shape(item, get_args(kind)[0], (*at, index)) for index, item in enumerate(items)]
        if isinstance(kind, type) and issubclass(kind, BaseModel) and not isinstance(value, list):
            if isinstance(value, str):
                keys = " and ".join(f"`{name}`" for name in list(kind.model_fields)[:2])
                subject = f"`{dotted(at)}`" if at else "the file"
                problem = f"{subject} must be a mapping with keys such as {keys}; check the indentation too"
                raise ConfigError(self.path, node.line, problem)
            return self._section(value or {}, kind, at)
        if get_origin(kind) is dict and (value is None or isinstance(value, dict)):
            return self._mapping(value or {}, kind, at)
        if isinstance(value, str) and (choices := _choices(kind)):
            # Tools that rewrite YAML 1.1 turn `off` into `false`.
            word = "off" if "off" in choices and value.lower() in ("false", "no") else value
            return self._choose(word, choices, node.line, f"value for `{at[-1]}`:")
        return "" if value is None and kind is str else value

    def _section(self, entries: dict[str, Node], model: type[BaseModel], at: Location) -> dict[str, object]:
        fields = {field.alias or name: field for name, field in model.model_fields.items()}
        section: dict[str, object] = {}
        for name, node in self._keys(entries, list(fields), at).items():
            field = fields[name]
            if node.value is None and _bare(field.annotation) is str:
                # Also what an unquoted `#` leaves behind, so the default is no safe guess.
                problem = f"`{name}` has no value; give one (in quotes, if it starts with `#`) or remove it"
                raise ConfigError(self.path, node.line, problem)
            reads_text = any(isinstance(item, BeforeValidator) for item in field.metadata)
            kind = str if reads_text and isinstance(node.value, str) else field.annotation
            if node.value is not None or field.is_required():
                section[name] = self.shape(node, kind, (*at, name))
        return section

    def _mapping(self, entries: dict[str, Node], kind: Any, at: Location) -> dict[str, object]:
        key_kind, value_kind = get_args(kind)
        if choices := _choices(key_kind):
            entries = self._keys(entries, choices, at)
        return {key: self.shape(node, value_kind, (*at, key)) for key, node in entries.items()}

    def _keys(self, entries: dict[str, Node], known: list[str], at: Location) -> dict[str, Node]:
        found: dict[str, Node] = {}
        for key, node in entries.items():
            name = self._choose(key, known, node.line, "key", f" in `{dotted(at)}`" if at else "")
            if name in found:
                raise repeated_key(self.path, name, found[name].line, node.line)
            found[name] = node
        return found

    def _choose(self, word: str, known: list[str], line: int, noun: str, place: str = "") -> str:
        for name in known:
            if _spelling(name) == _spelling(word):
                return name
        raise ConfigError(self.path, line, f"unknown {noun} `{word[:80]}`{place}; {suggestion(word, known)}")


def dotted(at: Location) -> str:
    return ".".join(part[:80] for part in at if isinstance(part, str) and part != "[key]")

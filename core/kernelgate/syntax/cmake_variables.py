"""The values that CMake variables may have, each with the words from which it was built."""

import re
from collections import ChainMap
from collections.abc import Iterator
from itertools import islice, product
from posixpath import basename
from typing import NamedTuple

_REFERENCE = re.compile(r"\$\{([^${}]*)\}")
_ALTERNATIVES = 8
_LONGEST = 1000
_MOST_ITEMS = 20_000


class Statement(NamedTuple):
    name: str
    words: tuple[str, ...]
    lines: tuple[int, int]
    conditional: bool
    body: list["Statement"]
    """What a loop, function or macro holds."""


class Item(NamedTuple):
    """One element of a CMake list."""

    text: str
    origins: frozenset[str] = frozenset()
    """The literal words, and the globbed files with `/` before them, from which it was built."""


Variables = ChainMap[str, list[list[Item]]]
"""Each variable's possible values."""


def argument_lists(statement: Statement, variables: Variables) -> Iterator[list[Item]]:
    """Yield the argument lists that a statement may have."""
    for choice in islice(product(*(_expand(word, variables) for word in statement.words)), _ALTERNATIVES):
        yield [item for items in choice for item in items][:_MOST_ITEMS]


def _expand(
    word: str, variables: Variables, origins: frozenset[str] | None = None, depth: int = 0
) -> list[list[Item]]:
    """Return the lists to which a word may expand. An unknown variable is empty."""
    if not (reference := _REFERENCE.search(word)) or depth > 6 or len(word) > _LONGEST:
        return [
            [
                Item(text[:_LONGEST], frozenset({text}) if origins is None else origins)
                for text in word.split(";")
            ]
        ]
    values = variables.get(reference[1], [[]])
    if reference[0] == word:
        return values
    before, after = word[: reference.start()], word[reference.end() :]
    items = (value[0] if value else Item("") for value in values)
    expanded = (
        found
        for item in items
        for found in _expand(
            before + item.text + after, variables, item.origins.union(origins or ()), depth + 1
        )
    )
    return list(islice(expanded, _ALTERNATIVES))


def loop_items(arguments: list[Item], variables: Variables) -> list[Item]:
    match [item.text for item in arguments]:
        case ["RANGE", *bounds]:
            numbers = [int(bound) for bound in bounds]
            first, last, step = ([*numbers, 1] if numbers[1:] else [0, *numbers, 1])[:3]
            origins = frozenset[str]().union(*(item.origins for item in arguments[1:]))
            return [Item(str(n), origins) for n in range(first, last + 1, step)[:_MOST_ITEMS]]
        case ["IN", *texts]:
            split = texts.index("ITEMS") if "ITEMS" in texts else len(texts)
            listed = [item for name in texts[1:split] for value in variables.get(name, ()) for item in value]
            return listed + arguments[split + 2 :]
    return arguments


def assign(statement: Statement, arguments: list[Item], variables: Variables) -> None:
    """Apply a command that sets a variable. Taking items out of a list leaves them defined."""

    def put(name: str, values: list[list[Item]], scope: Variables = variables) -> None:
        kept = (
            [value for value in scope.get(name, ()) if value not in values] if statement.conditional else []
        )
        scope[name] = [*values, *kept][:_ALTERNATIVES]

    match [statement.name, *(item.text for item in arguments)]:
        case ["set", name, *_, "PARENT_SCOPE"]:
            put(name, [arguments[1:-1]], variables.parents)
        case ["set", name, *texts]:
            put(name, [arguments[1 : texts.index("CACHE") + 1 if "CACHE" in texts else None]])
        case ["list", "APPEND" | "PREPEND", name, *_]:
            variables[name] = [(value + arguments[2:])[:_MOST_ITEMS] for value in variables.get(name, [[]])]
        case ["list", "GET", name, index, target]:
            put(target, [[value[int(index)]] for value in variables.get(name, ())])
        case ["string", "REPLACE", old, new, target, *_]:
            put(target, [_replaced(arguments[4:], old, new)])
        case ["string", "TOLOWER" | "TOUPPER" | "MAKE_C_IDENTIFIER" | "STRIP", _, target]:
            put(target, [arguments[1:2]])  # Names are compared without case and punctuation.
        case ["string", "REGEX", "REPLACE", _, _, target, _]:
            put(target, _path_parts(arguments[-1]))
        case ["get_filename_component", target, _, *_]:
            put(target, _path_parts(arguments[1]))
        case ["cmake_path", "GET", name, *_, target]:
            put(target, _path_parts(variables.get(name, [])[0][0]))
        case ["cmake_parse_arguments", "PARSE_ARGV", _, prefix, *_] | ["cmake_parse_arguments", prefix, *_]:
            _parse_keywords(prefix, variables.get("ARGN", [[]])[0], variables)


def _replaced(items: list[Item], old: str, new: str) -> list[Item]:
    return [item._replace(text=item.text.replace(old, new)[:_LONGEST]) for item in items]


def _path_parts(item: Item) -> list[list[Item]]:
    """Return the parts of a path that CMake code usually cuts out. A repository's regex is never run."""
    name = basename(item.text)
    parts = name.partition(".")[0], name, item.text.rpartition(".")[0]
    return [[item._replace(text=part)] for part in dict.fromkeys(parts) if part]


def _parse_keywords(prefix: str, arguments: list[Item], variables: Variables) -> None:
    current: list[Item] = []
    variables[f"{prefix}_UNPARSED_ARGUMENTS"] = [current]
    for item in arguments:
        if item.text.isupper() and item.text.isidentifier():
            variables[f"{prefix}_{item.text}"] = [current := []]
        else:
            current.append(item)

"""Parse YAML into a tree with line numbers. Scalars stay text: the models say what `1.10` or `off` is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import yaml

from kernelgate import limits
from kernelgate.errors import ConfigError

_NULLS = {"", "~", "null", "Null", "NULL"}
_MERGE = "<<"
# Pasted from a web page, it joins a key, a dash or an indent to the value, often without any YAML error.
_NO_BREAK_SPACE = re.compile(rb"""^(?:[ \t-]*+|[^#"'\n]*?[:,] *+)\xc2\xa0""", re.MULTILINE)


@dataclass(frozen=True)
class Node:
    line: int
    """For the value of a key, the key's line."""
    value: "str | list[Node] | dict[str, Node] | None"
    size: int = 1
    """Nodes in all, with aliases expanded."""
    depth: int = 0


def read_document(content: bytes, path: str) -> Node:
    if len(content) > limits.CONFIG_BYTES:
        raise too_large(path)
    if found := _NO_BREAK_SPACE.search(content):
        line = content.count(b"\n", 0, found.start()) + 1
        raise ConfigError(path, line, "a no-break space, which YAML reads as a letter; type a plain one")
    try:
        return _Composer(path, yaml.parse(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader))).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, content, path) from None
    except yaml.reader.ReaderError as error:
        line = content.count(b"\n", 0, error.position) + 1
        raise ConfigError(path, line, f"unreadable text ({error.reason}); save the file as UTF-8") from None


def too_large(path: str) -> ConfigError:
    return ConfigError(path, 1, f"the file is over the limit of {limits.CONFIG_BYTES // limits.MIB} MiB")


def _syntax_error(error: yaml.MarkedYAMLError, content: bytes, path: str) -> ConfigError:
    lines = content.decode("utf-8-sig", errors="replace").splitlines() or [""]
    # An open quote, bracket or key is noticed long after the line that opened it.
    is_open = any(word in (error.context or "") for word in ("quoted", "flow", "simple key"))
    mark = error.context_mark if is_open else error.problem_mark
    index = min(mark.line if mark else 0, len(lines) - 1)
    text = lines[index]
    above = next((n for n in reversed(range(index)) if lines[n].partition("#")[0].strip()), None)
    if "mapping values" in (error.problem or "") and above is not None and _lacks_colon(lines[above]):
        index, fix = above, "put `: `, with the space, after the key"
    elif "nesting depth" in (error.problem or ""):
        fix = f"it is over the limit of {limits.CONFIG_DEPTH} levels"
    elif text.lstrip().startswith("```"):
        fix = "remove the Markdown fence around the config"
    elif "\t" in text[: len(text) - len(text.lstrip())]:
        fix = "indent with spaces, not tabs"
    elif any(word in (error.context or "") for word in ("alias", "anchor", "tag")):
        fix = "put quotes around a value that starts with `*`, `&` or `!`"
    elif is_open:
        fix = "look for an unclosed quote or bracket, or a missing `: `"
    else:
        fix = "check the indentation, and put quotes around a value that holds `: `"
    return ConfigError(path, index + 1, f"not valid YAML ({error.problem}); {fix}")


def _lacks_colon(line: str) -> bool:
    """Return whether a line is neither a key nor an item. YAML reports that on the next line."""
    return not re.search(r":(\s|$)|^\s*-", line)


class _Composer:
    def __init__(self, path: str, events: Iterator[yaml.Event]) -> None:
        self.path = path
        self.events = events
        self.anchors: dict[str | None, Node] = {}
        self.size = 0

    def document(self) -> Node:
        documents = [
            self.node(next(self.events), 1)
            for event in self.events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        first, *more = [node for node in documents if node.value is not None] or [Node(1, None)]
        if more:
            raise ConfigError(self.path, more[0].line, "a second YAML document; remove the `---` above")
        return first

    def node(self, event: yaml.Event, level: int) -> Node:
        assert isinstance(event, yaml.NodeEvent)
        line = event.start_mark.line + 1 if event.start_mark else 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                problem = f"no anchor `&{event.anchor}` above; put quotes around a value that starts with `*`"
                raise ConfigError(self.path, line, problem)
            node = self.anchors[event.anchor]
            self.count(line, node.size, level + node.depth)
            return Node(line, node.value, node.size, node.depth)
        tag = getattr(event, "tag", None)
        if tag and not tag.startswith("tag:yaml.org,2002:"):
            problem = f"`{tag}` reads as a YAML tag; put quotes around a value that starts with `!`"
            raise ConfigError(self.path, line, problem)
        self.count(line, 1, level)
        if isinstance(event, yaml.ScalarEvent):
            is_null = not event.style and not tag and event.value in _NULLS
            node = Node(line, None if is_null else event.value)
        else:
            node = self.collection(line, level, is_mapping=isinstance(event, yaml.MappingStartEvent))
        self.anchors[event.anchor] = node
        return node

    def count(self, line: int, size: int, level: int) -> None:
        self.size += size
        if level > limits.CONFIG_DEPTH:
            raise ConfigError(self.path, line, f"nested over the limit of {limits.CONFIG_DEPTH} levels")
        if self.size > limits.CONFIG_NODES:
            problem = f"over the limit of {limits.CONFIG_NODES:,} values, with aliases expanded"
            raise ConfigError(self.path, line, problem)

    def collection(self, line: int, level: int, *, is_mapping: bool) -> Node:
        items = []
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            items.append(self.node(event, level + 1))
        size = 1 + sum(item.size for item in items)
        depth = 1 + max((item.depth for item in items), default=0)
        return Node(line, self.mapping(items) if is_mapping else items, size, depth)

    def mapping(self, items: list[Node]) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        for key, item in zip(items[::2], items[1::2], strict=True):
            if not isinstance(key.value, str):
                raise ConfigError(self.path, key.line, "a key must be a name; put quotes around it")
            if key.value in entries:
                raise repeated_key(self.path, key.value, entries[key.value].line, key.line)
            entries[key.value] = Node(key.line, item.value, item.size, item.depth)
        if merge := entries.pop(_MERGE, None):
            for source in merge.value if isinstance(merge.value, list) else [merge]:
                if not isinstance(source.value, dict):
                    raise ConfigError(self.path, merge.line, "`<<` takes a mapping, as in `<<: *anchor`")
                entries = source.value | entries
        return entries


def repeated_key(path: str, key: str, first: int, line: int) -> ConfigError:
    return ConfigError(
        path, line, f"`{key}` is repeated (first on line {first}); merge the two or remove one"
    )

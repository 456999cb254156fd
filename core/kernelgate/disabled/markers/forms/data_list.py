"""Tests in JSON and YAML, where a key, a status or the file's name says that they are off."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from kernelgate.disabled.markers.data_nodes import document_node
from kernelgate.disabled.markers.form import Finder
from kernelgate.disabled.markers.list_entries import SAYS_OFF, Context, list_markers
from kernelgate.disabled.markers.list_matching import LIST_FORM
from kernelgate.disabled.markers.list_names import (
    KEYWORDS,
    NOT_LISTS,
    Trust,
    is_configured,
    is_list_path,
    trust_in,
)
from kernelgate.disabled.markers.settings import ScannedFile
from kernelgate.model.markers import Marker
from kernelgate.syntax.source import UnreadableError

_NOT_A_NAME = re.compile(r"[^\w-]")
_KEY = re.compile(r"""([\w-]++)["']?[ \t]*+:""")
_VALUE = re.compile(r"""([\w -]{1,40}?)["']?[ \t]*+(?:[,#}]|$)""", re.MULTILINE)
_WORDS = {keyword.lower() for keyword in KEYWORDS}


def _may_hold_a_list(text: str) -> bool:
    """Return whether a key or a short value has a word that says that something is off."""
    lower = text.encode("ascii", "replace").decode().lower()  # At the same offsets.
    for hit in (found.start() for word in _WORDS if word in lower for found in re.finditer(word, lower)):
        start = hit - len(_NOT_A_NAME.split(text[max(0, hit - 60) : hit])[-1])
        key, value = _KEY.match(text, start), _VALUE.match(text, start)
        if (key and trust_in(key[1])) or (value and SAYS_OFF.fullmatch(value[1])):
            return True
    return False


def _find(source: ScannedFile) -> Iterator[Marker]:
    if is_configured(source.path, source.settings):
        context = Context(Trust.TESTS)
    elif is_list_path(source.path):
        only_tests = trust_in(PurePosixPath(source.path).stem) is Trust.TESTS
        context = Context(Trust.OFF, least=Trust.TESTS, only_tests=only_tests)
    elif _may_hold_a_list(source.text):
        context = Context()
    else:
        return
    try:
        documents = document_node(source)
    except UnreadableError:
        if context.trust:
            raise
        return  # Templates and broken samples are common among test data.
    form = "list-json" if source.path.endswith(".json") else "list-yaml"
    for document in documents.items:
        yield from list_markers(source, form, document, context)


_FORMS = {"list-json": replace(LIST_FORM, hint='"reason": "{url}"'), "list-yaml": LIST_FORM}
FINDER = Finder(
    _find, _FORMS, (".json", ".yaml", ".yml"), KEYWORDS, claims=lambda path, _: not path.startswith(NOT_LISTS)
)

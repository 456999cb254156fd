"""The differ for C, C++, CUDA and OpenCL files, which a build may compile and tests may read."""

import codecs
from collections.abc import Iterator
from functools import reduce
from operator import or_

from kernelgate.model.recording import NATIVE, Recording, Unit, UnitKind
from kernelgate.selection.recorded.differ import CannotVouch, Edit, Hit, executing
from kernelgate.selection.recorded.kernels import kernel_hits, quickest, without_programs
from kernelgate.selection.recorded.native_bodies import (
    changed_bodies,
    moved_line_users,
    preprocessing,
    same_tokens,
)
from kernelgate.selection.recorded.neighbours import neighbours
from kernelgate.syntax import suffixes
from kernelgate.syntax.cpp_functions import Outline
from kernelgate.syntax.cpp_state import names, reaches_further
from kernelgate.syntax.cpp_tokens import string_content, tokens

SUFFIXES = (*suffixes.CPP, *suffixes.HEADERS, *suffixes.OPENCL, ".sycl")
_FILE_CALLS = frozenset(
    {"fopen", "freopen", "open", "creat", "ofstream", "fstream", "filesystem", "system", "popen"}
    | {"remove", "remove_all", "unlink", "rename", "truncate", "mkdir", "rmdir", "chmod"}
)


def diff_native(edit: Edit, recording: Recording) -> list[Hit]:
    if any(text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) for text in (edit.old, edit.new)):
        raise CannotVouch("it is saved as UTF-16")
    if Unit(UnitKind.FILE, edit.path) in recording.outside:
        raise CannotVouch("it is read outside the tests")
    old, new = Outline(edit.old), Outline(edit.new)
    readers = Hit(recording.tests_of(Unit(UnitKind.FILE, edit.path)), f"reads `{edit.path}`")
    watched = NATIVE in recording.languages
    if not (watched or (readers.tests and edit.path.endswith(suffixes.OPENCL))):
        raise CannotVouch("its functions were not watched")
    is_other_code = not same_tokens(old, new) or moved_line_users(old, new)
    hits = list(_compiled(edit.path, old, new, recording)) if watched and is_other_code else []
    if readers.tests:
        # To a test that builds no program, the file is data, of which every byte counts.
        hits.append(Hit(readers.tests & without_programs(recording), readers.reason))
        hits += kernel_hits(old, new, readers, recording, complete=watched)
    hits += neighbours(recording, reduce(or_, (hit.tests for hit in hits), 0))
    return [hit for hit in hits if hit.tests]


def _compiled(path: str, old: Outline, new: Outline, recording: Recording) -> Iterator[Hit]:
    if Unit(UnitKind.SOURCE, path) in recording.outside:
        raise CannotVouch("it is also compiled without instrumentation")
    if recording.units_in(UnitKind.SOURCE, path):
        yield from _functions(path, old, new, recording)
    included = Unit(UnitKind.INCLUDED, path)
    in_functions = included not in recording.outside
    if in_functions and not recording.units_in(UnitKind.INCLUDED, path):
        return
    users = Hit(recording.tests_of(included), f"executes code that includes `{path}`")
    before, after = string_content(old.text), string_content(new.text)
    if before is not None and after is not None:
        if not in_functions:
            users = Hit(users.tests | without_programs(recording), f"may use the text of `{path}`")
        texts = Outline(before.encode()), Outline(after.encode())
        yield from kernel_hits(*texts, users, recording, complete=in_functions)
    elif in_functions and preprocessing(tokens(old.text)) == preprocessing(tokens(new.text)):
        yield users
        yield from _through_names(tokens(old.text), tokens(new.text), users, recording)
    else:
        raise CannotVouch("it is part of a constant or defines a macro")


def _functions(path: str, old: Outline, new: Outline, recording: Recording) -> Iterator[Hit]:
    changed = changed_bodies(old, new)
    if changed is None:
        raise CannotVouch("it changed outside the bodies of its functions")
    watched = {unit.name for unit in recording.units_in(UnitKind.FUNCTION, path)}
    picked = 0
    today = dict(zip(old.functions, new.functions, strict=True))
    renamed = False
    for function in dict.fromkeys([*changed, *moved_line_users(old, new)]):
        if function.name not in watched:
            raise CannotVouch(f"`{function.name}` may matter to tests that do not enter it")
        hit = executing(recording, path, function.name)
        picked |= hit.tests
        yield hit
        before, after = (
            tokens(o.text[f.start : f.end]) for o, f in ((old, function), (new, today[function]))
        )
        yield from _through_names(before, after, hit, recording)
        renamed |= bool(names(after) - names(before))
    # A plugin is linked when it is loaded, so the build does not show that it lacks a symbol.
    loaders = recording.tests_of(Unit(UnitKind.SOURCE, path))
    if renamed or not loaders & picked:
        # A test that binds lazily does not notice a new symbol either.
        yield Hit(loaders if renamed else quickest(recording, loaders), f"loads a plugin built from `{path}`")


def _through_names(old: list[str], new: list[str], hit: Hit, recording: Recording) -> Iterator[Hit]:
    """Yield the tests that code may affect without being entered, now that it names other things."""
    for name in sorted(names(old) ^ names(new)):
        if Unit(UnitKind.SYMBOL, name=name) in recording.outside:
            raise CannotVouch(f"the use of `{name}` may change what is linked")
    if hit.tests and (gained := (names(new) - names(old)) & _FILE_CALLS):
        raise CannotVouch(f"with `{min(gained)}`, it may now change a file that another test uses")
    if reaches_further(old, new):
        yield from neighbours(recording, hit.tests, anything=True)

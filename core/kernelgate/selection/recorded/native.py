"""The differ for C, C++, CUDA and OpenCL files, which a build may compile and tests may read."""

import codecs
from collections.abc import Iterator

from kernelgate.model.recording import NATIVE, Recording, Unit, UnitKind
from kernelgate.selection.recorded.differ import CannotVouch, Edit, Hit, executing
from kernelgate.selection.recorded.kernels import kernel_hits, quickest, without_programs
from kernelgate.selection.recorded.native_bodies import changed_bodies, preprocessing, same_tokens
from kernelgate.syntax import suffixes
from kernelgate.syntax.cpp_functions import Outline
from kernelgate.syntax.cpp_tokens import string_content, tokens

SUFFIXES = (*suffixes.CPP, *suffixes.HEADERS, *suffixes.OPENCL, ".sycl")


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
    hits = list(_compiled(edit.path, old, new, recording)) if watched and not same_tokens(old, new) else []
    if readers.tests:
        # To a test that builds no program, the file is data, of which every byte counts.
        hits.append(Hit(readers.tests & without_programs(recording), readers.reason))
        hits += kernel_hits(old, new, readers, recording, complete=watched)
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
    else:
        raise CannotVouch("it is part of a constant or defines a macro")


def _functions(path: str, old: Outline, new: Outline, recording: Recording) -> Iterator[Hit]:
    changed = changed_bodies(old, new)
    if changed is None:
        raise CannotVouch("it changed outside the bodies of its functions")
    watched = {unit.name for unit in recording.units_in(UnitKind.FUNCTION, path)}
    picked = 0
    for function in changed:
        if function.name not in watched:
            raise CannotVouch(f"`{function.name}` may matter to tests that do not enter it")
        hit = executing(recording, path, function.name)
        picked |= hit.tests
        yield hit
    # A plugin is linked when it is loaded, so the build does not show that it lacks a symbol.
    loaders = recording.tests_of(Unit(UnitKind.SOURCE, path))
    if not loaders & picked:
        yield Hit(quickest(recording, loaders), f"loads a plugin built from `{path}`")

"""On generated trees, no test that the preprocessor says includes a changed header is missed."""

import os
import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from kernelgate.config.models import Suite
from kernelgate.selection.find import find_affected
from tests.support.needs import need_program
from tests.support.repos import Repo

NAMES = ["a.h", "b.h", "c.inc"]
HEADERS = [f"{folder}/{name}" for folder in ("t", "t/x", "t/y", "inc", "inc/x", "far") for name in NAMES]
TESTS = ["t/one.cpp", "t/x/two.cpp", "t/y/three.cpp"]
FORMS = [
    '#include "{}"',
    "#include <{}>",
    ' # include/**/"{}" // why',
    '#ifdef A\n#else\n#include "{}"\n#endif',
]
INCLUDE = st.builds(
    lambda form, folder, name: form.format(folder + name),
    st.sampled_from(FORMS),
    st.sampled_from(["", "", "", "x/", "../", "../y/"]),
    st.sampled_from(NAMES),
)
SOURCE = st.lists(INCLUDE, max_size=3).map("\n".join)


def guarded(headers):
    return {
        path: None
        if text is None
        else f"#ifndef H{HEADERS.index(path)}\n#define H{HEADERS.index(path)}\n{text}\n#endif\n"
        for path, text in headers.items()
    }


def includers(repo, changed):
    command = [need_program("g++"), "-M", "-MG", "-nostdinc", "-Iinc", "-Ifar", *TESTS]
    output = subprocess.run(command, cwd=repo.path, capture_output=True, text=True, check=True).stdout
    rules = [rule.split()[1:] for rule in output.replace("\\\n", " ").splitlines()]
    return {test for test, *used in rules if changed & set(map(os.path.normpath, used))}


@settings(max_examples=20)
@given(
    tests=st.fixed_dictionaries(
        dict.fromkeys(TESTS, st.lists(INCLUDE, min_size=1, max_size=3).map("\n".join))
    ),
    headers=st.dictionaries(st.sampled_from(HEADERS), SOURCE, min_size=9),
    edits=st.dictionaries(st.sampled_from(HEADERS), st.none() | SOURCE, min_size=1, max_size=3),
)
def test_every_test_that_the_compiler_names_is_selected(tmp_path_factory, change_of, tests, headers, edits):
    repo = Repo(tmp_path_factory.mktemp("tree"))
    edits = {path: text for path, text in edits.items() if text != headers.get(path)}
    run = {test: f"// RUN: c++ -I%S/{os.path.relpath('far', test.rpartition('/')[0])} %s\n" for test in TESTS}
    files = {test: f"{run[test]}{text}\n" for test, text in tests.items()}
    files["inc/README"] = ""  # With no folder to search, g++ refuses `#include <a.h>`, even with -MG.
    files |= {"t/lit.cfg": "config.suffixes = ['.cpp']", **guarded(headers)}
    repo.write(files)
    expected = includers(repo, set(edits))
    repo.write(guarded(edits))
    expected |= includers(repo, set(edits))

    # No header counts as a source, so running the whole suite cannot hide a miss.
    suites = {"s": Suite(type="lit", root="t", include_dirs=["inc"], sources=["!*.h", "!*.inc"])}
    found = find_affected(change_of(files, guarded(edits)), suites, suites).suites.get("s")
    assert expected <= set(found.selection.paths if found else ())

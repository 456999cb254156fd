import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelgate.globs import id_matches, path_matcher


@pytest.mark.parametrize(
    ("glob", "expected"),
    [
        ("k/test_a.py::test_f[2d-int]", True),
        ("k/test_a.py::test_f", True),
        ("k/test_a.py", True),
        ("k/", True),
        ("*test_f[?d-*]", True),
        ("k/test_a.py::test_", False),
        ("*test_f[23]*", False),
        ("test_a.py", False),
    ],
)
def test_a_glob_takes_the_cases_of_what_it_names(glob, expected):
    assert id_matches("k/test_a.py::test_f[2d-int]", [glob]) is expected


@given(st.text("ab", max_size=8), st.text("ab*?", min_size=1, max_size=8))
def test_globs_agree_with_a_backtracking_matcher(test_id, glob):
    assert id_matches(test_id, [glob]) == bool(
        re.fullmatch(glob.replace("?", ".").replace("*", ".*"), test_id)
    )


def test_many_stars_do_not_hang():
    assert not id_matches("a" * 5000, ["*a" * 200 + "b"])


def test_paths_match_as_in_gitignore():
    matches = path_matcher(["src/**", "*.cl", "!src/docs/**"])
    paths = ["src/a/b.c", "deep/k.cl", "src/docs/a.txt", "lib/src/a.c"]
    assert list(filter(matches, paths)) == ["src/a/b.c", "deep/k.cl"]

from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelgate.git.repository import Repository
from kernelgate.git.submodules import sibling_name, submodules, url_on
from tests.support.repos import Repo
from tests.support.sources import commit_submodules

HOME = "https://h.test/a/main.git"


@pytest.mark.parametrize(
    "written",
    ["git@h.test:a/B.git", "https://H.test/a/B.git/", "ssh://git@h.test:22/a/B.git", "git://h.test/a/B.git"],
)
def test_a_submodule_on_an_allowed_host_is_fetched_over_https(written):
    assert url_on(["https://other.test", HOME], written) == "https://h.test/a/B.git"
    assert sibling_name(HOME, written) == "a/b"


_PARTS = [
    "https://",
    "git@",
    "h.test",
    ".other",
    "../",
    "/",
    "a/b",
    ":",
    "@",
    "?",
    "#",
    "%2e",
    "\\",
    "\n",
    "8",
]


@given(st.lists(st.sampled_from(_PARTS), max_size=6))
def test_no_url_leads_to_another_host_or_out_of_its_path(parts):
    for start in ("", "https://h.test", "https://h.test/a/", "git@h.test:"):
        if url := url_on([HOME], start + "".join(parts)):
            split = urlsplit(url)
            assert (split.scheme, split.netloc, split.query, split.fragment) == ("https", "h.test", "", "")
            assert ".." not in split.path.split("/")


def test_the_submodules_are_those_that_git_would_fetch(tmp_path):
    repo, pinned = Repo(tmp_path), "1" * 40
    text = (
        '\ufeff[SubModule "a.b"]\r\nPath = third party/lib\r\nURL = ../lib.git\r\n'
        '[submodule "off"]\npath=off\nurl=../off\nupdate=none\n[submodule "old"]\npath=old\nurl=../old\n'
    )
    commit = commit_submodules(repo, dict.fromkeys(("third party/lib", "off", "stray"), ("", pinned)), text)
    assert submodules(Repository(tmp_path), commit, HOME) == [
        ("third party/lib", pinned, "https://h.test/a/lib.git")
    ]

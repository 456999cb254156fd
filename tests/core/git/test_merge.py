import pytest

from kernelgate.git.merge import CannotMerge, merge_with_tip
from tests.support.repos import Repo

LINES = "".join(f"line {n}\n" for n in range(20))


def diverged(tmp_path, on_main, on_change):
    repo = Repo(tmp_path)
    base = repo.commit({"a.cl": LINES, "b.cl": "b\n"})
    repo.commit(on_main)
    repo.git("switch", "-qc", "change", base)
    repo.commit(on_change)
    return repo, lambda: merge_with_tip(repo.change(base, "change"), repo.tree("main"))


@pytest.mark.parametrize(
    "on_main",
    [
        {"a.cl": LINES.replace("line 18", "main")},
        {"a.cl": None, "moved/a.cl": LINES},
        {"b.cl": None, "c.cl": "c"},
    ],
    ids=["same file", "rename", "other files"],
)
def test_the_merged_tree_is_the_one_that_git_merge_makes(tmp_path, on_main):
    repo, merge = diverged(tmp_path, on_main, {"a.cl": LINES.replace("line 2\n", "change\n")})
    merged = merge()

    repo.git("merge", "-q", "--no-edit", "main")
    assert merged.head.revision == repo.git("rev-parse", "HEAD^{tree}")
    assert list(merged.paths) == repo.git("diff", "--name-only", "main", "HEAD").split()


def test_a_conflict_names_its_file(tmp_path):
    _, merge = diverged(tmp_path, {"b.cl": "main\n"}, {"b.cl": None})

    with pytest.raises(CannotMerge, match=r"they conflict in b\.cl"):
        merge()

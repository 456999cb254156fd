from kernelgate import limits, trees
from tests.support.repos import Repo


def test_few_files_and_many_are_read_alike_from_git_and_from_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(trees, "_BATCH", 7)
    monkeypatch.setattr(limits, "SOURCE_BYTES", 18)
    files = {f"{n}.txt": "x" * (n % 20) for n in range(25)}
    repo = Repo(tmp_path)
    tree = repo.tree(repo.commit(files))
    expected = [(path, text.encode() if len(text) <= 18 else None) for path, text in files.items()]

    for part in (slice(None), slice(15, 21), slice(10, 22), slice(0)):
        assert list(tree.read(list(files)[part])) == expected[part]

import zlib

import pytest

from kernelgate import limits
from kernelgate.errors import GitError
from tests.support.repos import Repo


def test_few_files_and_many_are_read_alike_from_git_and_from_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SOURCE_BYTES", 18)
    files = {f"{n}.txt": "x" * (n % 20) for n in range(25)}
    repo = Repo(tmp_path)
    tree = repo.tree(repo.commit(files))
    expected = [(path, text.encode() if len(text) <= 18 else None) for path, text in files.items()]

    for part in (slice(None), slice(15, 21), slice(10, 22), slice(0)):
        assert list(tree.read(list(files)[part])) == expected[part]


def test_a_damaged_object_is_an_error_and_never_a_shorter_file(tmp_path):
    repo = Repo(tmp_path)
    text = "".join(f"line {n}\n" for n in range(5000))
    tree = repo.tree(repo.commit({"a.txt": text}))
    blob = tree.files["a.txt"].blob
    stored = tmp_path / ".git/objects" / blob[:2] / blob[2:]
    stored.unlink()
    stored.write_bytes(zlib.compress(f"blob {len(text)}\0{text}".encode())[:2000])

    with pytest.raises(GitError, match="cat-file"):
        list(tree.read(["a.txt"]))

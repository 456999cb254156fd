import subprocess
import textwrap

import pytest

from kernelgate.git.repository import Repository
from kernelgate.git.trees import Change, Tree
from tests.support.repos import Repo


@pytest.fixture(scope="session")
def change_of(tmp_path_factory):
    """Commit two sets of files, as `Repo.commit` would, with one git process and in a shared repository."""
    repository = Repository(Repo(tmp_path_factory.mktemp("changes")).path)

    def change(before, after):
        stream = b"reset refs/heads/main\n" + _commit(1, before) + _commit(2, after)
        command = ["git", "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet", "--force"]
        done = subprocess.run(command, cwd=repository.path, input=stream, capture_output=True, check=True)
        return Change(*(Tree(repository, commit) for commit in done.stdout.decode().split()))

    return change


def _commit(mark, files):
    stream = (
        b"commit refs/heads/main\nmark :%d\ncommitter test <test@example.invalid> 0 +0000\ndata 0\n" % mark
    )
    for name, content in files.items():
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        if content is None:
            stream += b"D %b\n" % name.encode()
        else:
            stream += b"M 100644 inline %b\ndata %d\n%b\n" % (name.encode(), len(content), content)
    return stream + b"\nget-mark :%d\n" % mark

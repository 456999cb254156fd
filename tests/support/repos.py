"""Real git repositories and the real command, for tests."""

import json
import subprocess
import tempfile
import textwrap
from pathlib import Path

from kernelgate.git.repository import Repository
from kernelgate.git.trees import Change, Tree
from tests.support.forks import start_command

ROOT = Path(__file__).parents[2]


class Repo:
    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        if not (self.path / ".git").exists():
            self.git("init", "-q", "-b", "main")

    def git(self, *args):
        settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        settings += ["-c", "maintenance.auto=false"]
        done = subprocess.run(["git", *settings, *args], cwd=self.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes the file."""
        for name, content in files.items():
            path = self.path / name
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = textwrap.dedent(content).lstrip("\n").encode()
            path.write_bytes(content)

    def commit(self, files=None, message="Change"):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def tree(self, revision="HEAD"):
        return Tree(Repository(self.path), self.git("rev-parse", revision))

    def change(self, base="HEAD^", head="HEAD"):
        return Change(self.tree(base), self.tree(head))


def kernelgate(*args, cwd=None, env=None, timeout=300):
    """Run the command. GitHub's address defaults to a closed loopback port, so no test can reach it."""
    args = list(map(str, args))
    with tempfile.NamedTemporaryFile("r") as stdout, tempfile.NamedTemporaryFile("r") as stderr:
        process = start_command(args, cwd or Path.cwd(), env or {}, stdout.name, stderr.name)
        try:
            process.join(timeout)
            assert not process.is_alive(), f"{args} did not finish in {timeout} s"
        finally:
            process.kill()
            process.join()
        return subprocess.CompletedProcess(args, process.exitcode, stdout.read(), stderr.read())


def kernelgate_json(*args, exit_code=0, **options):
    done = kernelgate(*args, "--json", **options)
    assert done.returncode == exit_code, done.stdout + done.stderr
    return json.loads(done.stdout)

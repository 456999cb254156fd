"""Real git repositories and the real command, for tests."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

from kernelgate.git.repository import Repository
from kernelgate.git.trees import Change, Tree

ROOT = Path(__file__).parents[2]


class Repo:
    def __init__(self, path):
        self.path = Path(path)
        self.path.mkdir(parents=True, exist_ok=True)
        if not (self.path / ".git").exists():
            self.git("init", "-q", "-b", "main")

    def git(self, *args):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        done = subprocess.run(["git", *identity, *args], cwd=self.path, capture_output=True, text=True)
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
    environment = {**os.environ, "KERNELGATE_GITHUB_API": "http://127.0.0.1:9", **(env or {})}
    command = [sys.executable, "-m", "kernelgate_cli", *map(str, args)]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=timeout)


def kernelgate_json(*args, exit_code=0, **options):
    done = kernelgate(*args, "--json", **options)
    assert done.returncode == exit_code, done.stdout + done.stderr
    return json.loads(done.stdout)

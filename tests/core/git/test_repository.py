import asyncio
import os

import pytest

from kernelgate.errors import GitError
from kernelgate.git.environment import NO_USER_CONFIG, config_variables, token_config
from kernelgate.git.repository import Repository


def test_an_isolated_repository_sees_only_the_config_that_it_is_given(tmp_path, monkeypatch):
    (tmp_path / ".gitconfig").write_text("[user]\nname = operator\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'user.email=operator@example.invalid'")
    env = NO_USER_CONFIG | config_variables(token_config("http://127.0.0.1/a/b", "secret"))
    listing = asyncio.run(Repository(tmp_path, env, isolated=True).run_async("config", "--list"))
    assert listing.splitlines() == [
        "http.http://127.0.0.1/a/b.extraheader=Authorization: Basic eC1hY2Nlc3MtdG9rZW46c2VjcmV0",
        "credential.helper=",
    ]


def test_a_failed_async_command_says_what_git_said(tmp_path):
    with pytest.raises(GitError, match=r"git nonsense: .*not a git command"):
        asyncio.run(Repository(tmp_path).run_async("nonsense"))


def test_cancelling_a_command_kills_its_children(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    repository = Repository(tmp_path, config_variables({"alias.hang": "!sleep 600 > pipe"}))

    async def cancel_once_started():
        task = asyncio.create_task(repository.run_async("hang"))
        with await asyncio.to_thread(open, tmp_path / "pipe") as pipe:
            task.cancel()
            await asyncio.wait([task])
            return task.cancelled(), pipe.read()  # The pipe ends only when the child has died.

    assert asyncio.run(cancel_once_started()) == (True, "")

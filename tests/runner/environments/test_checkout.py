import shutil

import pytest

from kernelgate.errors import GitError
from kernelgate.git.environment import basic_credentials
from kernelgate_runner.environments.checkout import Mirror
from tests.runner.agent.loopback_bot import JOB_TOKEN
from tests.support.repos import Repo


@pytest.fixture
def mirror(bot, tmp_path):
    source = bot.source("0" * 40)
    (tmp_path / "mirrors").mkdir()
    return Mirror(source, source.clone_url, tmp_path / "mirrors")


async def test_a_checkout_is_that_commit_alone_and_no_token_is_stored(bot, hosted, mirror, tmp_path):
    hosted.commit({"a.cl": "old"})
    wanted = hosted.commit({"a.cl": "wanted"})
    await mirror.check_out(hosted.commit({"a.cl": "newer"}), tmp_path / "other")
    await mirror.check_out(wanted, tmp_path / "first")
    bot.fetches.clear()
    await mirror.check_out(wanted, tmp_path / "second")

    assert bot.fetches == []
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert JOB_TOKEN.encode() not in stored
    assert basic_credentials(JOB_TOKEN).encode() not in stored
    shutil.rmtree(mirror.folder)
    checkout = Repo(tmp_path / "second")
    assert (checkout.path / "a.cl").read_text() == "wanted"
    assert checkout.git("log", "--all", "--format=%H") == checkout.git("rev-parse", "HEAD") == wanted
    assert checkout.git("status", "--porcelain") == ""
    assert len(checkout.git("cat-file", "--batch-all-objects", "--batch-check").splitlines()) == 3


async def test_the_operators_hooks_and_filters_never_run(hosted, mirror, tmp_path, monkeypatch):
    sha = hosted.commit({".gitattributes": "* filter=site\n", "a.cl": "one\n"})
    home = tmp_path / "home"
    home.mkdir()
    for hook in ("post-checkout", "reference-transaction"):
        (home / hook).write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
        (home / hook).chmod(0o755)
    config = f'[core]\nhooksPath={home}\nautocrlf=true\n[filter "site"]\nsmudge=touch {tmp_path}/ran\n'
    (home / ".gitconfig").write_text(config)
    monkeypatch.setenv("HOME", str(home))
    await mirror.check_out(sha, tmp_path / "out")
    assert not (tmp_path / "ran").exists()
    assert (tmp_path / "out/a.cl").read_bytes() == b"one\n"


async def test_what_is_not_a_commit_of_the_repository_is_refused(hosted, mirror, tmp_path):
    hosted.commit({"a.cl": "one"})
    hosted.git("tag", "-am", "Release", "v1")
    with pytest.raises(GitError, match="not our ref"):
        await mirror.check_out("1" * 40, tmp_path / "missing")
    with pytest.raises(GitError, match="not a commit"):
        await mirror.check_out(hosted.git("rev-parse", "v1"), tmp_path / "tag")


async def test_a_damaged_mirror_repairs_itself(hosted, mirror, tmp_path):
    await mirror.check_out(hosted.commit({"a.cl": "one"}), tmp_path / "first")
    (mirror.path / "shallow.lock").touch()
    sha = hosted.commit({"a.cl": "two"})
    await mirror.check_out(sha, tmp_path / "locked")
    for folder in mirror.path.glob("objects/??"):
        shutil.rmtree(folder)
    await mirror.check_out(sha, tmp_path / "emptied")
    blob = hosted.git("rev-parse", "HEAD:a.cl")
    (stored,) = mirror.path.glob(f"objects/{blob[:2]}/{blob[2:]}")
    content = stored.read_bytes()
    stored.unlink()
    stored.write_bytes(content[:-6] + b"rotten")
    await mirror.check_out(sha, tmp_path / "rotten")
    (mirror.path / "config").write_text("[rubbish")
    await mirror.check_out(sha, tmp_path / "unreadable")
    for name in ("locked", "emptied", "rotten", "unreadable"):
        assert (tmp_path / name / "a.cl").read_text() == "two"

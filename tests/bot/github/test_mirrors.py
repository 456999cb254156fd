import asyncio
import threading
from functools import partial

import pytest

from kernelgate.errors import GitError
from kernelgate.git.trees import Tree


async def test_readers_share_a_fetch_and_a_missing_commit_fails_only_its_own(bench):
    services = bench.bot.services
    (repo,) = await services.app.list_repositories(bench.project.installation.id)
    commits = [await bench.maintainer.push("change", {"n": str(n)}) for n in range(5)]

    def read(sha):
        def content_and_fetched(mirror):
            return dict(Tree(mirror, sha).read(["n"]))["n"], mirror.line("for-each-ref")

        return services.mirrors.read(repo, [sha], content_and_fetched)

    _, (content, fetched), _ = await asyncio.gather(*map(read, commits[:3]))
    assert content == b"1"
    assert commits[2] in fetched

    _, (content, _), missing = await asyncio.gather(
        *map(read, [*commits[3:], "1" * 40]), return_exceptions=True
    )
    assert content == b"4"
    assert isinstance(missing, GitError)


async def reader(bench):
    services = bench.bot.services
    (repo,) = await services.app.list_repositories(bench.project.installation.id)
    return partial(services.mirrors.read, repo)


def content(sha):
    return lambda mirror: dict(Tree(mirror, sha).read(["n"]))["n"]


@pytest.mark.parametrize("damaged", ["objects/pack/*.pack", "objects/pack/*.idx", "HEAD", "config"])
async def test_a_damaged_mirror_is_replaced(bench, damaged):
    read, sha = await reader(bench), await bench.maintainer.push("change", {"n": "1"})
    await bench.settle()
    folder = await read([sha], lambda mirror: mirror.path)
    files = list(folder.glob(damaged))
    assert files
    for file in files:
        file.unlink()
        file.write_bytes(b"[rubbish" * 200)

    assert await read([sha], content(sha)) == b"1"


async def test_a_slow_reader_holds_up_no_other(bench):
    read, first = await reader(bench), await bench.maintainer.push("change", {"n": "1"})
    started, release = threading.Event(), threading.Event()
    slow = asyncio.create_task(read([first], lambda mirror: (started.set(), release.wait(60))))
    await asyncio.to_thread(started.wait)
    second = await bench.maintainer.push("change", {"n": "2"})

    assert await read([second], content(second)) == b"2"
    release.set()
    assert await slow == (None, True)

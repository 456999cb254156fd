import asyncio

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

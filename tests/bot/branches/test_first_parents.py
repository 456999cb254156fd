from kernelgate_bot.triggers.branches.tracing import first_parents
from kernelgate_demo.localhub.gitdir import git as run_git


async def test_a_bisection_searches_first_parents_past_githubs_250_commits(bench):
    git = bench.project.repo.git
    old = git.branch("main")
    await bench.maintainer.push("side", bench.edit())
    commit = "commit refs/heads/long\ncommitter a <a@example.invalid> 1 +0000\ndata 2\nm\n"
    script = f"{commit}from {old}\n{commit * 20}merge {git.branch('side')}\n{commit * 280}"
    await run_git(git.path, "fast-import", "--quiet", stdin=script.encode())
    expected = (await git.run("rev-list", "--first-parent", "--reverse", "long")).split()

    github = await bench.bot.services.github(bench.project.repo.id)

    assert list(await first_parents(github, old, expected[-1])) == expected

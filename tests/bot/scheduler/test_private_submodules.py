"""Which private repositories the bot lets a job read."""

import pytest

from kernelgate.model.protocol import CAPABILITIES, SubmoduleToken, TokenRequest
from tests.support.bench import FILES, open_bench
from tests.support.hub import create_project, eventually
from tests.support.repos import Repo
from tests.support.sources import LFS_ATTRIBUTES, commit_submodules, pointer

NAMES = ("acme/lib", "acme/nested", "acme/payroll", "acme/uninstalled", "rival/lib", "acme/absent")


@pytest.fixture
async def bench(hub, tmp_path):
    """A private repository with the submodule `lib`, which has `nested`. All the others are private too."""
    repos = {}

    async def publish(name, links=None, files=None):
        work = Repo(tmp_path / "sources" / name)
        work.write(files or {"name": name})
        sha = commit_submodules(work, links) if links else work.commit({})
        if files:
            return work.path
        repos[name] = await hub.create_repo(name, source=work.path, private=True)
        return f"../../{name}.git", sha

    links = {name: await publish(name) for name in NAMES[1:5]}
    links["acme/lib"] = await publish("acme/lib", {"nested": links["acme/nested"]})
    source = await publish("acme/kernels", {"acme/lib": links["acme/lib"]}, FILES)
    project = await create_project(hub, source=source, private=True)
    for name in (*NAMES[:3], "rival/lib"):
        hub.install(project.app, repos[name])
    hub.add_collaborator(project.repo, project.account("outsider"), "read")
    # A branch that names them all. The outsider's pull request is made from it too.
    work = Repo(source)
    work.git("switch", "-qc", "greedy")
    work.write({"tests/test_b.py": "def test_one(): assert True\n"})
    commit_submodules(work, links)
    await project.repo.git.run("fetch", "-q", source, "greedy:greedy")
    project.repo.git.refs = await project.repo.git.read_refs()
    async with open_bench(hub, tmp_path, project=project) as running:
        yield running


async def readable(bench, wire, lease):
    """Ask for every repository, and return those that any of the tokens really reads."""
    found = set()
    for name in NAMES:
        status, body = await wire.post(f"/leases/{lease.id}/token", TokenRequest(submodule=name))
        assert status == 200, body
        answer = SubmoduleToken.model_validate_json(body)
        token = bench.hub.state.tokens[answer.token]
        assert token.permissions == {"metadata": "read", "contents": "read"}
        assert [repo.full_name for repo in token.repos] == [name if answer.granted else "acme/kernels"]
        found |= {name} if answer.granted else set()
    return found


async def test_a_trusted_job_reads_what_its_commits_name_until_the_repository_is_public(bench):
    wire = await bench.wire(capabilities=CAPABILITIES)
    await bench.pull()
    assert await readable(bench, wire, await wire.lease()) == {"acme/lib", "acme/nested"}
    wire = await bench.wire(capabilities=CAPABILITIES)
    await bench.maintainer.open_pull("greedy", "Name them all")
    lease = await wire.lease()
    assert await readable(bench, wire, lease) == {"acme/lib", "acme/nested", "acme/payroll"}
    bench.project.repo.private = False  # No event tells the bot.
    assert await readable(bench, wire, lease) == set()


async def test_a_repository_that_turns_public_shares_no_cache_with_its_private_past(bench):
    async def caches():
        await bench.pull()
        lease = await (await bench.wire(capabilities=CAPABILITIES)).lease()
        return {name for scope in lease.scopes.values() for name in scope.readable}

    before = await caches()
    bench.project.repo.private = False
    assert before
    assert before.isdisjoint(await caches())


async def test_an_outsider_reads_only_what_the_base_branch_names_now(bench):
    wire = await bench.wire(capabilities=CAPABILITIES)
    number = await bench.project.outsider.open_pull("greedy", "Name them all")
    await bench.say(number, f"/ok-to-test {await bench.maintainer.head_sha(number)}")
    lease = await wire.lease()
    assert not lease.trusted
    assert await readable(bench, wire, lease) == {"acme/lib", "acme/nested"}
    await bench.maintainer.push("main", {".gitmodules": None})
    status, body = await wire.post(f"/leases/{lease.id}/token", TokenRequest(submodule="acme/lib"))
    assert status == 410 or not SubmoduleToken.model_validate_json(body).granted


async def test_a_real_runner_tests_with_private_submodules_and_is_incomplete_without_a_file(bench):
    await bench.runner()
    test = (
        "def test_one(): assert open('acme/lib/nested/name').read() == 'acme/nested'\ndef test_two(): pass\n"
    )
    number = await bench.pull({"tests/test_a.py": test})
    assert (await bench.verdict(number)).conclusion == "success"

    number = await bench.pull({**bench.edit(), **LFS_ATTRIBUTES, "lost.bin": pointer("never uploaded")[:70]})

    async def concluded():
        bench.skip(4)  # The bot tries again after a pause, since a fetch may fail by chance.
        return (await bench.check(number)).conclusion

    assert await eventually(concluded) != "success"
    comment = await bench.comment(number)
    assert "lost.bin" in comment
    assert "incomplete" in comment.lower()


async def test_a_released_runner_gets_no_job_whose_files_it_would_leave_out(hub, tmp_path):
    async with open_bench(hub, tmp_path) as bench:
        old, new = await bench.wire(), await bench.wire(capabilities=CAPABILITIES)
        number = await bench.pull({**bench.edit(), **LFS_ATTRIBUTES, "table.bin": pointer("spoiled")})
        assert await old.poll() is None
        await new.work()
        assert "cannot take these jobs" in await bench.comment(number)

"""LFS files and submodules, fetched by real git and git-lfs from the local GitHub and a second host."""

import asyncio
import shutil
import subprocess
from itertools import count

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from kernelgate.errors import GitError
from kernelgate.model.protocol import CloneSource, SubmoduleToken
from kernelgate_demo.localhub import LocalGitHub
from kernelgate_runner.environments.checkout import Mirror
from kernelgate_runner.environments.sources import Sources
from tests.support.needs import need_program
from tests.support.repos import Repo
from tests.support.sources import LFS_ATTRIBUTES, commit_submodules, pointer


class Scene:
    def __init__(self, hub, folder):
        self.hub, self.folder, self.numbers = hub, folder, count()
        self.users, self.grants, self.hosts = {}, set(), []
        (folder / "mirrors").mkdir()

    async def publish(self, name, files=None, links=None, *, lfs=(), private=True, hub=None):
        """Create a repository that one token reads, and return its commit. git-lfs uploads `lfs`."""
        hub, work = hub or self.hub, Repo(self.folder / name)
        work.write({".git/info/attributes": "*.bin -filter\n"})  # Commit each file as it is given.
        work.write({"name": name, **LFS_ATTRIBUTES, **(files or {})})
        sha = commit_submodules(work, links) if links else work.commit({})
        repo = await hub.create_repo(f"acme/{name}", source=work.path, private=private)
        user = hub.create_user(f"reader-of-{name}")
        hub.add_collaborator(repo, user)
        self.users[name] = hub.person(user, repo).token
        for content in lfs:
            need_program("git-lfs")
            git = ["git", "-C", work.path, "-c", f"lfs.url={self.url(name, hub)}/info/lfs"]
            git[-1] = git[-1].replace("://", f"://x:{self.users[name]}@")
            cleaned = subprocess.check_output([*git, "lfs", "clean"], input=content, text=True)
            push = [*git, "lfs", "push", "--object-id", self.url(name, hub), cleaned.split()[3][7:]]
            await asyncio.to_thread(subprocess.check_output, push)
        return sha

    def url(self, name, hub=None):
        return f"{(hub or self.hub).url}/acme/{name}.git"

    async def check_out(self, name, sha):
        async def token_for(wanted):
            other = wanted.removeprefix("acme/")
            granted = other in self.grants
            return SubmoduleToken(token=self.users[other if granted else name], granted=granted)

        source = CloneSource(repository=name, clone_url=self.url(name), token=self.users[name], head=sha)
        mirror = Mirror(source, source.clone_url, self.folder / "mirrors")
        root = self.folder / f"job{next(self.numbers)}"
        await mirror.check_out(sha, root)
        await Sources(mirror, self.hosts, mirror.folder, token_for).complete(root)
        return root


@pytest.fixture
async def scene(tmp_path):
    async with LocalGitHub(tmp_path / "github") as hub:
        yield Scene(hub, tmp_path)


@pytest.fixture
async def elsewhere():
    """A server that refuses everything, and notes each request's credentials."""

    async def refuse(request):
        server.seen.append(request.headers.get("Authorization"))
        return web.Response(status=401, headers={"WWW-Authenticate": 'Basic realm="x"'})

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", refuse)
    async with TestServer(app, host="127.0.0.1") as server:
        server.seen, server.origin = [], f"http://127.0.0.1:{server.port}"
        yield server


async def test_lfs_files_are_fetched_once_and_checked_each_time(scene):
    files = {"a b/ref.bin": pointer("weights").replace("\n", "\r\n"), "plain.bin": "never went to LFS"}
    files |= {"sample.txt": pointer("not tracked"), ".lfsconfig": "[lfs]\nfetchexclude=*\n"}
    sha = await scene.publish("main", files, lfs=["weights"])
    root = await scene.check_out("main", sha)
    assert {name: (root / name).read_text() for name in files} == files | {"a b/ref.bin": "weights"}
    assert Repo(root).git("status", "--porcelain", "a b") == ""
    kept = [path for path in (scene.folder / "mirrors").rglob("*") if path.is_file()]
    assert not any(scene.users["main"].encode() in path.read_bytes() for path in kept)

    (stored,) = (path for path in kept if path.read_bytes() == b"weights")
    stored.write_text("rotten!")
    assert (await scene.check_out("main", sha)).joinpath("a b/ref.bin").read_text() == "weights"
    shutil.rmtree(scene.hub.state.names["acme/main"].git.path / "lfs")
    assert (await scene.check_out("main", sha)).joinpath("a b/ref.bin").read_text() == "weights"

    # The runner now has the file, and another repository's pointer to it must not bring it out.
    copied = await scene.publish("open", {"ref.bin": pointer("weights")}, private=False)
    with pytest.raises(GitError, match=r"(?s)such as ref\.bin.*does not exist"):
        await scene.check_out("open", copied)


@pytest.mark.parametrize(
    ("content", "error"),
    [(pointer("x").replace("size 1", f"size {2**40}"), "50 GiB"), (pointer("x")[:70], "damaged")],
)
async def test_a_pointer_that_cannot_be_served_is_refused_at_once(scene, content, error):
    with pytest.raises(GitError, match=error):
        await scene.check_out("main", await scene.publish("main", {"ref.bin": content}))


@pytest.mark.parametrize("way", ["lfs", "submodule"])
async def test_another_host_is_asked_only_if_allowed_and_gets_no_credentials(
    scene, elsewhere, way, monkeypatch, tmp_path
):
    need_program("git-lfs")
    url = f"{elsewhere.origin}/group/sub/lib"
    if way == "lfs":
        sha = await scene.publish("main", {"ref.bin": pointer("x"), ".lfsconfig": f"[lfs]\nurl={url}\n"})
    else:
        sha = await scene.publish("main", links={"lib": (url, "1" * 40)})
    (tmp_path / ".netrc").write_text("machine 127.0.0.1 login operator password secret\n")
    (tmp_path / ".gitconfig").write_text(f'[http "{elsewhere.origin}"]\nextraHeader=Authorization: mine\n')
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(GitError, match="git_hosts"):
        await scene.check_out("main", sha)
    assert elsewhere.seen == []
    scene.hosts.append(elsewhere.origin)
    with pytest.raises(GitError, match=f"from {url}"):
        await scene.check_out("main", sha)
    assert set(elsewhere.seen) == {None}


async def test_nested_submodules_come_with_their_lfs_files_while_they_may_be_read(scene, tmp_path):
    async with LocalGitHub(tmp_path / "other") as other:
        scene.hosts.append(other.url)
        far = await scene.publish("far", {"f.bin": pointer("far")}, lfs=["far"], private=False, hub=other)
        links = {"far": (scene.url("far", other), far)}
        inner = await scene.publish("inner", {"i.bin": pointer("secret")}, links, lfs=["secret"])
        sha = await scene.publish("main", links={"third party/lib": ("../inner", inner)})
        scene.grants.add("inner")
        lib = await scene.check_out("main", sha) / "third party/lib"
        assert [(lib / name).read_text() for name in ("i.bin", "far/f.bin")] == ["secret", "far"]

    scene.grants.clear()
    with pytest.raises(GitError, match=r"(?s)submodule third party/lib.*A private submodule needs"):
        await scene.check_out("main", sha)
    # Nor does the warm mirror open to a public repository that takes over the name.
    scene.hub.state.names["acme/inner"] = await scene.hub.create_repo("acme/new")
    with pytest.raises(GitError, match="submodule third party/lib"):
        await scene.check_out("main", sha)


async def test_the_mirror_of_a_submodule_closes_when_that_turns_private(scene):
    sha = await scene.publish("main", links={"lib": ("../lib", await scene.publish("lib", private=False))})
    assert (await scene.check_out("main", sha)).joinpath("lib/name").read_text() == "lib"
    scene.hub.state.names["acme/lib"].private = True
    with pytest.raises(GitError, match="submodule lib"):
        await scene.check_out("main", sha)

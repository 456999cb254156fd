"""The bot's files: who may write and read them, where they are kept, and for how long."""

import hashlib
import socket
import subprocess

import pytest

from kernelgate import limits
from kernelgate.model import protocol
from kernelgate.model.jobs import Device
from kernelgate.model.protocol import Ending
from kernelgate_bot.store.blobs import Blobs
from tests.support.bench import CONFIG, FILES, PASSING, open_bench
from tests.support.hub import eventually
from tests.support.needs import need_program

SUITE = """\
suites:
  unit: {type: pytest, root: tests, devices: [cpu], build: make, build_on: linux}
branches: {watch: []}
"""
BUILDER = Device(id="builder", name="builder", driver="", driver_version="", features=("linux",))
BUILDING = ("build", "builds", "merge")


def sha256(content):
    return hashlib.sha256(content).hexdigest()


async def transfer(wire, lease, method, digest, **options):
    url = f"{wire.url}{protocol.PREFIX}/leases/{lease.id}/files/{digest}"
    headers = {"Authorization": f"Bearer {wire.token}", protocol.VERSION_HEADER: str(protocol.VERSION)}
    async with wire.session.request(method, url, headers=headers, **options) as reply:
        return reply.status, await reply.read()


async def put(wire, lease, content, digest=None, kind="build"):
    params = {"kind": kind, "name": "file"}
    return (await transfer(wire, lease, "PUT", digest or sha256(content), data=content, params=params))[0]


async def build(builder, content):
    lease = await builder.lease()
    assert await put(builder, lease, content) == 204
    assert await builder.send(lease, ending=Ending.DONE) == 204
    return lease


async def test_builds_flow_only_from_a_branch_to_its_pull_requests(hub, tmp_path, monkeypatch):
    async with open_bench(hub, tmp_path, {**FILES, CONFIG: SUITE}) as bench:
        builder = await bench.wire(BUILDER, capabilities=BUILDING)
        device = await bench.wire(capabilities=protocol.CAPABILITIES)
        await bench.project.outsider.fork()
        outsiders = await bench.pull(by=bench.project.outsider)
        await bench.say(outsiders, f"/ok-to-test {(await bench.check(outsiders)).head_sha}")
        assert (await build(builder, b"base")).scopes["head"].own == "branch main"
        assert (await build(builder, b"outsider's")).earlier_build == sha256(b"base")
        lease = await device.lease()
        assert lease.builds["head"].archive == sha256(b"outsider's")
        assert "branch main" not in {scope.own for scope in lease.scopes.values()}
        assert await put(device, lease, b"forged") == 400, "only a build job leaves a build"
        assert await put(device, lease, b"forged", sha256(b"base"), "artifact") == 400
        monkeypatch.setattr(limits, "ARTIFACT_BYTES", 5)
        assert [await put(device, lease, each, kind="artifact") for each in (b"123", b"456")] == [204, 413]
        assert (await transfer(builder, lease, "GET", sha256(b"base")))[0] == 410, "another runner's lease"
        await device.send(lease, PASSING, Ending.DONE)
        assert (await transfer(device, lease, "GET", sha256(b"base")))[0] == 410

        await bench.pull()
        assert (await build(builder, b"member's")).earlier_build == sha256(b"base")
        lease = await device.lease()
        assert await transfer(device, lease, "GET", lease.builds["base"].archive) == (200, b"base")
        assert (await transfer(device, lease, "GET", sha256(b"outsider's")))[0] == 404
        await device.send(lease, PASSING, Ending.DONE)

        await bench.maintainer.push("main", {"README.md": "moved on\n"})
        await bench.pull()
        lease = await builder.lease()
        assert (lease.spec.of_base, lease.earlier_build) == (True, sha256(b"base"))
        assert (await transfer(builder, lease, "GET", sha256(b"member's")))[0] == 404

        kept = tmp_path / "mirrors/files" / str(bench.project.repo.id)
        bench.skip(8 * 24 * 3600)
        await eventually(lambda: [file.name for file in kept.iterdir()] == [sha256(b"123")])


async def test_a_build_that_no_runner_matches_leaves_the_check_unfinished(hub, tmp_path):
    async with open_bench(hub, tmp_path, {**FILES, CONFIG: SUITE}) as bench:
        device = await bench.wire(capabilities=protocol.CAPABILITIES)
        number = await bench.pull()
        assert await device.poll() is None
        assert (await bench.check(number)).title == "Waiting for a runner to build on"
        assert "No sandboxed runner that matches `build_on: linux` is online" in await bench.comment(number)
        bench.skip(7 * 3600)
        assert (await bench.verdict(number)).conclusion != "success"
        assert "build_on: linux" in (await bench.comment(number)).replace("\\", "")


async def test_a_bucket_keeps_returns_and_deletes_a_file(tmp_path, monkeypatch):
    (tmp_path / "s3/bucket").mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    given = {
        "ACCESS_KEY_ID": "tester",
        "SECRET_ACCESS_KEY": "test-secret",
        "ALLOW_HTTP": "true",
        "REGION": "us-east-1",
    }
    for name, value in {**given, "ENDPOINT_URL": f"http://127.0.0.1:{port}"}.items():
        monkeypatch.setenv(f"AWS_{name}", value)
    words = [
        need_program("rclone"),
        "serve",
        "s3",
        "--auth-key=tester,test-secret",
        f"--addr=127.0.0.1:{port}",
    ]
    words += [f"--config={tmp_path}/none", f"--cache-dir={tmp_path}/cache", tmp_path / "s3"]
    content = bytes(range(256)) * 50_000  # Large enough to be sent in parts.
    (file := tmp_path / "file").write_bytes(content)

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(words, stderr=subprocess.DEVNULL) as server:
        try:
            await eventually(listening)
            blobs = Blobs("s3://bucket/kernelgate")
            await blobs.put(7, "digest", file)
            assert (tmp_path / "s3/bucket/kernelgate/7/digest").read_bytes() == content
            assert b"".join([chunk async for chunk in blobs.read(7, "digest")]) == content
            await blobs.delete(7, "digest")
            with pytest.raises(FileNotFoundError):
                await anext(blobs.read(7, "digest"))
        finally:
            server.kill()

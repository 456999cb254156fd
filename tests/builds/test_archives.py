"""Packing and unpacking a build, and choosing the targets that come first."""

import io
import os
import subprocess
import tarfile

import pytest
import zstandard

from kernelgate import limits
from kernelgate.errors import KernelgateError
from kernelgate.model.jobs import Selection
from kernelgate_runner.adapters.ctest import file_api
from kernelgate_runner.adapters.incremental.first_targets import first_command
from kernelgate_runner.environments.archives import Manifest, pack, scan, unpack
from tests.builds.project import CMAKE, FILES
from tests.support.needs import need_program


def test_a_tree_arrives_with_its_modes_links_and_exact_times(tmp_path, monkeypatch):
    built, fresh = tmp_path / "built", tmp_path / "fresh"
    (built / "out/empty").mkdir(parents=True)
    (fresh / "gone").mkdir(parents=True)
    (program := built / os.fsdecode(b"out/t\xe9st")).write_text("program")
    program.chmod(0o755)
    os.utime(program, ns=(1, 1_700_000_000_123_456_789))
    (built / "out/link").symlink_to("/kernelgate/src/out")
    pack(built, scan(built), Manifest(removed=("gone",)), tmp_path / "archive")
    with (tmp_path / "archive").open("rb") as archive:
        unpack(archive, fresh)
        assert scan(fresh) == scan(built)
        monkeypatch.setattr(limits, "UNPACKED_BYTES", 6)
        with pytest.raises(KernelgateError, match="a build may have"):
            unpack(archive, fresh)
    with pytest.raises(KernelgateError, match="cannot be read"):
        unpack(io.BytesIO((tmp_path / "archive").read_bytes()[:40]), fresh)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("files/../outside/file", tarfile.REGTYPE),
        ("{outside}/file", tarfile.REGTYPE),
        ("files/link/file", tarfile.REGTYPE),
        ("files/.git/config", tarfile.REGTYPE),
        ("files/file", tarfile.LNKTYPE),
        ("files/file", tarfile.FIFOTYPE),
    ],
)
def test_an_archive_writes_nothing_outside_the_checkout(tmp_path, name, kind):
    root, outside, plain = tmp_path / "root", tmp_path / "outside", io.BytesIO()
    root.mkdir()
    outside.mkdir()
    first, link, member = map(tarfile.TarInfo, ("manifest.json", "files/link", name.format(outside=outside)))
    first.size, link.type, link.linkname, member.type = 2, tarfile.SYMTYPE, str(outside), kind
    with tarfile.open(fileobj=plain, mode="w") as tar:
        tar.addfile(first, io.BytesIO(b"{}"))
        tar.addfile(link)
        tar.addfile(member)
    with pytest.raises(KernelgateError, match="cannot be read"):
        unpack(io.BytesIO(zstandard.compress(plain.getvalue())), root)
    assert (list(outside.iterdir()), list(scan(root))) == ([], ["link"])


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_the_targets_that_a_change_reaches_come_first_if_the_build_makes_them(tmp_path, generator):
    optional = "add_executable(optional EXCLUDE_FROM_ALL tests/one.c)\ntarget_link_libraries(optional lib)\n"
    for name, text in {**FILES, "CMakeLists.txt": CMAKE + optional, f"build/{file_api.QUERY}": ""}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    subprocess.run([need_program("cmake"), "-Bbuild", "-G", generator], cwd=tmp_path, check=True)
    replies = tmp_path / "build" / file_api.REPLIES
    index = next(replies.glob("index-*")).name
    targets = file_api.read_targets(index, lambda name: (replies / name).read_bytes())

    def first(command):
        return first_command(command, tmp_path, tmp_path / "build", targets, Selection(traces={"lib.c": ()}))

    assert first("cmake --build build -j 2") == "cmake --build build -j 2 --target lib one"
    assert first("cmake --build build --target two") is first("./generate && cmake --build build") is None

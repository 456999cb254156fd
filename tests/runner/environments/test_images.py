"""Suites in images, from a real registry on loopback."""

import json
import subprocess
import sysconfig
from dataclasses import replace
from pathlib import Path

import pytest

from kernelgate.config.image_names import ImageName
from kernelgate_runner.environments.errors import SuiteError
from tests.runner.environments.provided import output
from tests.support.bench import CONFIG, DECLARED_CPU, open_bench
from tests.support.hub import checked_hub
from tests.support.images import local_registry, programs
from tests.support.judged import judged, lit_config
from tests.support.needs import need, need_program
from tests.support.suites import DEVICE

SHELL = programs("sh", "cat", "ls", "mkdir")
DIGEST = "sha256:" + "0" * 64


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with local_registry(tmp_path_factory.mktemp("registry")) as running:
        yield running


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("debian", "docker.io/library/debian:latest"),
        ("rocm/dev-ubuntu-22.04:6.4", "docker.io/rocm/dev-ubuntu-22.04:6.4"),
        (f"LocalHost:5000/a/b@{DIGEST}", f"localhost:5000/a/b@{DIGEST}"),
        *(
            (bad, None)
            for bad in ("", "-x", "a b", "dir:/etc", "docker://a", "a.test/../b", "A/b", "a@sha256:1")
        ),
    ],
)
def test_names_are_read_as_docker_reads_them(written, name):
    if name:
        assert str(ImageName.parse(written)) == name
    else:
        with pytest.raises(ValueError, match="is not an image"):
            ImageName.parse(written)


@pytest.mark.parametrize("allowed", [[], ["127.0.0.1"], ["127.0.0.1:1/team"], ["127.0.0.1:1/teams/a/b"]])
async def test_only_the_operators_registries_are_asked(tmp_path, allowed):
    with pytest.raises(SuiteError, match=r"may not pull.*images\.registries"):
        await output(tmp_path, {"image": "127.0.0.1:1/teams/a"}, "true", images={"registries": allowed})


async def test_steps_see_the_image_and_not_the_runner(tmp_path, registry):
    secret = tmp_path / "secret"
    secret.write_text("secret")
    links = {
        "etc/hosts": ("link", str(secret)),
        "out": ("link", str(tmp_path)),
        "kernelgate": ("link", "/out"),
    }
    digest = registry.push("plain:1", SHELL | links | {"etc/version": "one"}, ["FROM_IMAGE=yes"])
    suite = {"image": f"{registry.host}/plain:1", "setup": {"run": "cat /etc/version > $KERNELGATE_ENV/saw"}}
    script = (
        "echo $FROM_IMAGE $(cat /etc/version $KERNELGATE_ENV/saw); ls /usr/bin/git /out/secret; : > /etc/x"
    )
    options = {"images": {"registries": [registry.host]}}
    said, no_git, no_secret, unwritten = (await output(tmp_path, suite, script, **options)).splitlines()
    assert (said, secret.read_text()) == ("yes oneone", "secret")
    assert ["No such file" in no_git, "No such file" in no_secret, "Read-only" in unwritten] == [True] * 3

    registry.push("plain:1", SHELL | {"etc/version": "two"})
    assert (await output(tmp_path, suite, script, **options)).startswith("twotwo")
    pinned, downloads = suite | {"image": f"{suite['image']}@{digest}"}, registry.downloads()
    assert (await output(tmp_path, pinned, script, **options)).startswith("yes oneone")
    assert registry.downloads() == downloads
    with pytest.raises(SuiteError, match=r"Cannot pull .*plain:2.*manifest unknown"):
        await output(tmp_path, {"image": f"{registry.host}/plain:2"}, "true", **options)


async def test_a_cdi_spec_brings_in_this_devices_driver(tmp_path, registry):
    """The spec has the shape of those that `nvidia-ctk cdi generate` writes."""
    library, user, inside = tmp_path / "libacme.so.5.5", tmp_path / "use", "/opt/acme/lib"
    for source, *options in (
        ("int version() { return 55; }", "-shared", "-Wl,-soname,libacme.so.1", "-o", library),
        ("int version(); int main() { return version(); }", "-xnone", library, "-o", user),
    ):
        subprocess.run([need_program("gcc"), "-xc", "-", *options], input=source, text=True, check=True)
    registry.push("gpu:1", SHELL | programs("ldconfig") | {"usr/bin/use": user, "etc/ld.so.conf": ""})

    def hook(*args):
        return {
            "hookName": "createContainer",
            "path": "/usr/bin/nvidia-ctk",
            "args": ["nvidia-ctk", "hook", *args],
        }

    def card(name, *nodes):
        listed = [{"path": f"/dev/acme-{node}", "hostPath": f"/dev/{node}"} for node in nodes]
        return {"name": name, "containerEdits": {"deviceNodes": listed, "env": [f"CARD={name}"]}}

    hooks = [hook("create-symlinks", "--link", f"libacme.so.1::{inside}/libacme.so")]
    hooks += [hook("update-ldcache", f"--folder={inside}")]
    edits = {
        "mounts": [{"hostPath": str(library), "containerPath": f"{inside}/{library.name}"}],
        "hooks": hooks,
    }
    devices = [card("0", "zero"), card("1", "full"), card("all", "zero", "full")]
    device = replace(
        DEVICE, device=DEVICE.device.model_copy(update={"features": ("nvidia",)}), paths=(Path("/dev/zero"),)
    )

    async def run():
        script = f"use; echo $? $CARD /dev/acme* $(ls -L {inside})"
        images = {"registries": [registry.host], "cdi_dirs": [tmp_path]}
        return await output(
            tmp_path, {"image": f"{registry.host}/gpu:1"}, script, device=device, images=images
        )

    def write_spec():
        spec = {"cdiVersion": "0.5.0", "kind": "acme.test/gpu", "devices": devices, "containerEdits": edits}
        (tmp_path / "acme.json").write_text(json.dumps(spec))

    with pytest.raises(SuiteError, match="No CDI spec"):
        await run()
    write_spec()
    assert await run() == "55 0 /dev/acme-zero libacme.so libacme.so.1 libacme.so.5.5"
    hooks.append({"hookName": "createContainer", "path": "/usr/bin/other"})
    write_spec()
    with pytest.raises(SuiteError, match="has the hook `other`"):
        await run()
    library.unlink()
    with pytest.raises(SuiteError, match="is gone; generate the spec again"):
        await run()


async def test_an_opencl_gpu_whose_driver_the_image_cannot_load_is_refused(tmp_path, registry):
    registry.push("bare:1", SHELL)
    described = DEVICE.device.model_copy(update={"features": ("gpu",)})
    device = replace(DEVICE, device=described, env={"OCL_ICD_VENDORS": "libacme-opencl.so"})
    options = {"device": device, "images": {"registries": [registry.host]}}
    with pytest.raises(SuiteError, match="OpenCL driver of Test device does not load"):
        await output(tmp_path, {"image": f"{registry.host}/bare:1"}, "true", **options)


def test_locally_lit_runs_in_the_images_python_or_says_that_there_is_none(
    repo, tmp_path, registry, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    python = Path("/usr/bin/python3").resolve()
    library = Path("/usr/lib", python.name)
    need(library.is_dir(), "the system has no Python")
    folders = (
        "",
        "collections",
        "concurrent",
        "encodings",
        "importlib",
        "json",
        "logging",
        "multiprocessing",
    )
    folders += ("re", "urllib", "xml", "xml/sax", "lib-dynload", "email", "http", "ctypes")
    own = {str(file)[1:]: file for name in folders for file in (library / name).glob("*.*") if file.is_file()}
    extra = programs("python3", f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/libpthread.so.0")
    digest = registry.push("python:1", SHELL | extra | own | {"etc/in-image": ""})
    registry.push("python:none", SHELL)
    config = "suites: {unit: {type: lit, root: t, image: '%s/python:%s'}}"
    files = {CONFIG: config % (registry.host, 1), "t/lit.cfg": lit_config(), "t/a.test": "RUN: cat t\n"}
    (outcome,) = judged(repo, files, {"t/a.test": "RUN: cat /etc/in-image\n"}).outcomes
    assert (outcome.result.status, outcome.result.image) == ("passed", digest)
    (cell,) = judged(repo, {CONFIG: config % (registry.host, "none")}, {"t/a.test": "RUN: true\n"}).cells
    assert "The image has no `python3`" in cell.problems[0].summary


RUN = """
test "$(cat built-in t/code)" = newsound || failure='<failure message="wrong">wrong</failure>'
echo "<testsuite><testcase name='a'>$failure</testcase><testcase name='b'/></testsuite>" > report.xml
"""


@pytest.mark.slow
async def test_results_and_builds_from_before_a_tag_moved_are_not_used(tmp_path, registry):
    registry.push("moving:1", SHELL | {"etc/version": "old"})
    suite = "build: cat /etc/version > built-in, build_on: linux, "
    suite += f"type: command, root: t, run: sh t/run, report: report.xml, image: '{registry.host}/moving:1'"
    files = {
        CONFIG: f"suites: {{unit: {{{suite}}}}}\nbranches: {{watch: []}}",
        "t/run": RUN,
        "t/code": "sound",
    }
    async with checked_hub(tmp_path / "hub") as hub, open_bench(hub, tmp_path, files) as bench:
        await bench.runner(**DECLARED_CPU, images={"registries": [registry.host]})
        number = await bench.pull({"t/code": "broken"}, branch="change")
        assert (await bench.verdict(number)).conclusion == "success"  # The base fails alike in this image.
        new = registry.push("moving:1", SHELL | {"etc/version": "new"})
        await bench.maintainer.push("change", {"README.md": "No test reads this."})
        assert (await bench.verdict(number)).conclusion == "failure"
        assert new in await bench.comment(number)

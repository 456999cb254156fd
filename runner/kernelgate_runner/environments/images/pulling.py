"""Pulling an image with skopeo and unpacking it with umoci, once for each digest."""

import json
import re
import shutil
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kernelgate.config.image_names import ImageName
from kernelgate_runner.environments.errors import SuiteError
from kernelgate_runner.environments.workdir import WorkDir, folder_name, remove_tree
from kernelgate_runner.processes.launcher import Launcher

_ASKING_SECONDS = 120
_PULLING_SECONDS = 3600
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1)(:\d+)?")
_DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


@dataclass(frozen=True)
class Image:
    name: ImageName
    """With its digest."""
    root: Path
    """Its files, which nothing may change."""
    env: Mapping[str, str]


async def resolve(name: ImageName) -> ImageName:
    """Return the name with the digest that its tag has now."""
    if name.digest:
        return name
    asking = ["skopeo", "inspect", "--no-tags", "--format={{.Digest}}", *_plain_http(name, "--tls-verify")]
    answer = await _run(name, [*asking, f"docker://{name}"], _ASKING_SECONDS)
    if not (digests := re.findall(r"^sha256:[0-9a-f]{64}$", answer, re.MULTILINE)):
        raise SuiteError(f"The registry gave no digest for {name}", answer, in_code=False)
    return name._replace(digest=digests[-1])


async def pull(name: ImageName, work: WorkDir, held: AsyncExitStack) -> Image:
    """Return the image with this digest, which stays in the cache while `held` is open."""
    # By repository too, or knowing a digest would open an image from a registry that is not allowed.
    key = folder_name(f"image-{name.repository}", name.registry, name.digest)
    entry = await held.enter_async_context(work.cache_entry(key))
    variables = entry / "env.json"
    if not variables.exists():
        async with work.cache_entry(key, exclusive=True):
            if not variables.exists():
                await _unpack(name, entry, variables)
    pairs = (each.partition("=")[::2] for each in json.loads(variables.read_text()) or ())
    return Image(name, entry / "root", {"PATH": _DEFAULT_PATH} | {k: v for k, v in pairs if k})


async def _unpack(name: ImageName, entry: Path, variables: Path) -> None:
    """Fill the entry. `variables` is written last, and so says that the rest is whole."""
    layout, root = entry / "layout", entry / "root"
    for leftover in list(entry.iterdir()):
        await remove_tree(leftover)
    try:
        source = f"docker://{name._replace(tag='')}"
        copying = ["skopeo", "copy", "-q", *_plain_http(name, "--src-tls-verify"), source, "oci:layout:image"]
        await _run(name, copying, _PULLING_SECONDS, entry)
        unpacking = ["umoci", "raw", "unpack", "--rootless", "--image", "layout:image", "root"]
        await _run(name, unpacking, _PULLING_SECONDS, entry)
        # Root reads any file in a container. Here there is no root.
        await _run(name, ["chmod", "-R", "u+rwX,ug-s", str(root)], _PULLING_SECONDS)
        manifest = _blob(layout, json.loads((layout / "index.json").read_bytes())["manifests"][0])
        config = _blob(layout, manifest["config"]).get("config") or {}
        (entry / "env.new").write_text(json.dumps(config.get("Env")))
        (entry / "env.new").rename(variables)
    finally:
        await remove_tree(layout)


def _blob(layout: Path, descriptor: Mapping[str, str]) -> Any:
    return json.loads(layout.joinpath("blobs", *descriptor["digest"].split(":")).read_bytes())


def _plain_http(name: ImageName, option: str) -> list[str]:
    """Return the option that lets a registry on this machine do without TLS, as Docker does."""
    return [f"{option}=false"] if _LOOPBACK.fullmatch(name.registry) else []


async def _run(name: ImageName, argv: list[str], seconds: float, folder: Path = Path("/")) -> str:
    if not shutil.which(argv[0]):
        raise SuiteError(f"`image` needs {argv[0]}, which is not installed on this machine", in_code=False)
    done = await Launcher().run(argv, cwd=folder, env={}, timeout=seconds)
    if done.exit_code:
        said = f"no answer in {seconds} s" if done.timed_out else done.output.strip().rpartition("\n")[2]
        cause = re.sub(r'^time="[^"]*" level=\w+ msg="(.*)"$', r"\1", said).replace("\\", "")
        raise SuiteError(f"Cannot pull {name}: {cause[-300:]}", done.output[-4000:], in_code=False)
    return done.output

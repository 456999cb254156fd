"""What the host's Container Device Interface specs say that a device needs in an image."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.environments.errors import SuiteError

_NVIDIA_HOOKS = ("nvidia-ctk", "nvidia-cdi-hook")
_NEEDLESS_HOOKS = ("chmod", "disable-device-node-modification", "enable-cuda-compat")
"""The sandbox has readable folders and cannot make nodes, and it keeps to the host's own libcuda."""


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True, defer_build=True)


class _Node(_Part):
    path: Path
    host_path: Path | None = None


class _Mount(_Part):
    host_path: Path
    container_path: Path
    type: str = "bind"


class _Hook(_Part):
    path: Path
    args: list[str] = []


class _Edits(_Part):
    env: list[str] = []
    device_nodes: list[_Node] = []
    mounts: list[_Mount] = []
    hooks: list[_Hook] = []


class _Device(_Part):
    name: str
    container_edits: _Edits = _Edits()


class _Spec(_Part):
    kind: str
    devices: list[_Device]
    container_edits: _Edits = _Edits()


@dataclass
class Driver:
    """What to add to an image. Each key of `nodes`, `files` and `links` is a path in the image."""

    env: dict[str, str] = field(default_factory=dict)
    nodes: dict[Path, Path] = field(default_factory=dict)
    files: dict[Path, Path] = field(default_factory=dict)
    links: dict[Path, str] = field(default_factory=dict)
    library_folders: list[str] | None = None
    """The folders to add to the loader's cache, or None if it needs no update."""


def driver_for(local: LocalDevice, folders: Sequence[Path]) -> Driver:
    """Return the edits for the entries that name this device, or whose nodes are all its own."""
    driver = Driver()
    for file, spec in _specs(folders):
        chosen = [each.container_edits for each in spec.devices if _is_for(local, each)]
        for edits in (spec.container_edits, *chosen) if chosen else ():
            _apply(edits, driver, file)
    if "nvidia" in local.device.features and not driver.files:
        raise SuiteError(
            f"No CDI spec brings the driver of {local.device.name} into an image; the runner's operator can "
            "write one with `nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml`",
            in_code=False,
        )
    return driver


def _specs(folders: Sequence[Path]) -> Iterator[tuple[Path, _Spec]]:
    """Yield the specs. A later folder's devices replace an earlier one's of the same name."""
    taken: set[tuple[str, str]] = set()
    for folder in reversed(folders):
        for file in sorted((*folder.glob("*.json"), *folder.glob("*.yaml"))):
            try:
                read = json.loads if file.suffix == ".json" else yaml.safe_load
                spec = _Spec.model_validate(read(file.read_bytes()))
            except (OSError, ValueError, yaml.YAMLError) as error:
                raise SuiteError(f"The CDI spec {file} cannot be read", str(error), in_code=False) from None
            spec.devices = [each for each in spec.devices if (spec.kind, each.name) not in taken]
            taken.update((spec.kind, each.name) for each in spec.devices)
            yield file, spec


def _is_for(local: LocalDevice, device: _Device) -> bool:
    nodes = {node.host_path or node.path for node in device.container_edits.device_nodes}
    # A job is never given its card's display node, though specs list it.
    nodes = {node for node in nodes if not re.fullmatch(r"card\d+", node.name)}
    return nodes <= set(local.paths) if nodes else device.name in local.names


def _apply(edits: _Edits, driver: Driver, file: Path) -> None:
    driver.env.update(each.partition("=")[::2] for each in edits.env)
    # Nodes such as nvidia-modeset are made on demand, and a job that needs one has it already.
    nodes = {node.path: node.host_path or node.path for node in edits.device_nodes}
    driver.nodes.update((path, node) for path, node in nodes.items() if node.is_char_device())
    for mount in edits.mounts:
        if mount.type not in ("bind", "none", ""):
            raise _unusable(file, f"has a {mount.type} mount, and kernelgate makes only bind mounts")
        if not mount.host_path.exists():
            raise _unusable(file, f"names {mount.host_path}, which is gone; generate the spec again")
        driver.files[mount.container_path] = mount.host_path
    for hook in edits.hooks:
        words = [part for word in hook.args[1:] if word != "hook" for part in _split(word)]
        task = words[0] if words and hook.path.name in _NVIDIA_HOOKS else ""
        if task == "create-symlinks":
            pairs = (value.partition("::")[::2] for option, value in pairwise(words) if option == "--link")
            driver.links.update((Path(link), target) for target, link in pairs)
        elif task == "update-ldcache":
            named = [value for option, value in pairwise(words) if option == "--folder"]
            driver.library_folders = [*(driver.library_folders or ()), *named]
        elif task not in _NEEDLESS_HOOKS:
            command = " ".join([hook.path.name, *words[:1]])
            raise _unusable(file, f"has the hook `{command}`, which kernelgate cannot run")


def _split(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--") else [word]


def _unusable(file: Path, why: str) -> SuiteError:
    return SuiteError(f"The CDI spec {file} {why}", in_code=False)

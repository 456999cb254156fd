"""The installed OpenCL drivers and their devices. The pytest plugin uses this, so it imports little."""

import json
import logging
import os
import shutil
import subprocess
import sys
import zlib
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from kernelgate.errors import KernelgateError
from kernelgate_runner.devices.opencl.naming import Description

ANSWER = "\nanswer:"
VENDORS = Path("/etc/OpenCL/vendors")
SYSTEM_LOADER = "libOpenCL.so.1"
_NVIDIA = "libnvidia-opencl.so.1"
_SECONDS = 30
_KINDS = ("gpu", "accelerator", "cpu", "simulator")

_log = logging.getLogger(__name__)
_asked_ahead: "dict[Driver, subprocess.Popen[bytes]]" = {}


class Driver(NamedTuple):
    name: str
    """A name made from where it is installed, so that an update keeps it."""
    library: str

    @property
    def env(self) -> dict[str, str]:
        """Return the variables that load this driver alone. Two builds of one can crash each other."""
        # Never an empty OCL_ICD_FILENAMES: ocl-icd 2.3.5 corrupts its heap on that.
        no_others = {"OCL_ICD_FILENAMES": os.devnull} if "OCL_ICD_FILENAMES" in os.environ else {}
        return {"OCL_ICD_VENDORS": self.library, **no_others}


class Found(NamedTuple):
    id: str
    driver: Driver
    description: Description
    has_siblings: bool = False
    """Whether its driver shows other devices too."""


def _pyopencl_folder() -> Path:
    spec = find_spec("pyopencl")
    if not (spec and spec.origin):
        raise KernelgateError("pyopencl is not installed; reinstall kernelgate")
    return Path(spec.origin).parent


def ask_command(task: str, loader: str | None = None) -> list[str]:
    """Return the command that runs ask_driver.py with this loader library, or else with pyopencl's."""
    # Symbols are looked up through pyopencl's extension, so the script gets the loader that tests get.
    extension = next(path for path in _pyopencl_folder().glob("_cl.*") if path.suffix in (".so", ".pyd"))
    script = Path(__file__).with_name("ask_driver.py")
    return [sys.executable, "-IS", str(script), loader or str(extension), task]


def _library(path: Path) -> str:
    if path.suffix != ".icd":
        return str(path.absolute() if path.exists() else path)
    named = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    return str((path.parent / named).absolute()) if os.path.isfile(path.parent / named) else named  # noqa: PTH113


def _name(path: Path, bundled: Path) -> str:
    if path.parent == bundled:
        return f"{path.stem}-wheel"
    if str(path) == _NVIDIA:
        return "nvidia"
    if path.parent == VENDORS:
        return path.stem
    stem = "oclgrind" if "oclgrind" in path.name else path.name.partition(".")[0].removeprefix("lib")
    return f"{stem}-{zlib.crc32(os.fsencode(path.absolute())):08x}"


def _installed(bundled: Path) -> list[Path]:
    """Return the installed drivers' files, reading OCL_ICD_VENDORS and the like as the loader does."""
    chosen = os.environ.get("OCL_ICD_VENDORS")
    vendors = Path(os.environ.get("OPENCL_VENDOR_PATH") or VENDORS)
    names = os.environ.get("OCL_ICD_FILENAMES", "").split(os.pathsep)
    added = [Path(name) for name in names if name not in ("", os.devnull)]
    if chosen and not Path(chosen).is_dir():
        in_vendors = chosen.endswith(".icd") and (vendors / chosen).exists()
        return [vendors / chosen if in_vendors else Path(chosen), *added]
    paths = [*sorted(bundled.glob("*.icd")), *sorted(Path(chosen or vendors).glob("*.icd")), *added]
    if not chosen and (oclgrind := shutil.which("oclgrind")):  # Its packages register no .icd file.
        prefix = Path(oclgrind).resolve().parent.parent
        paths += [*prefix.glob("lib*/liboclgrind-rt-icd.so"), *prefix.glob("lib*/oclgrind/*-rt-icd.so")]
    if not chosen and Path("/dev/nvidiactl").exists():  # Containers get NVIDIA's library without its file.
        paths.append(Path(_NVIDIA))
    return paths


def _drivers(icds: Sequence[Path]) -> list[Driver]:
    bundled = _pyopencl_folder() / ".libs"
    by_library: dict[str, Driver] = {}
    for path in (*_installed(bundled), *icds):
        try:
            library = _library(path)
        except OSError as error:
            _log.warning("Cannot read the OpenCL driver file %s: %s", path, error.strerror)
            continue
        if library:  # An empty name would select every driver.
            by_library.setdefault(os.path.realpath(library), Driver(_name(path, bundled), library))
    return list(by_library.values())


def _ask(env: Mapping[str, str], loader: str | None = None) -> "subprocess.Popen[bytes]":
    nothing = subprocess.DEVNULL
    command, whole = ask_command("list", loader), {**os.environ, **env}
    return subprocess.Popen(command, env=whole, stdin=nothing, stdout=subprocess.PIPE, stderr=nothing)


def _answer(asked: "subprocess.Popen[bytes]") -> list[Description] | None:
    with asked:
        try:
            output = asked.communicate(timeout=_SECONDS)[0].decode(errors="replace")
            listed = json.loads(output.rpartition(ANSWER)[2])
        except (subprocess.TimeoutExpired, ValueError):
            return None
        finally:
            asked.kill()
    return None if asked.returncode else [Description(**fields) for fields in listed]


def list_devices(env: Mapping[str, str], loader: str | None = None) -> list[Description] | None:
    """Return the devices that a program with these variables sees, or None if it crashes or hangs."""
    return _answer(_ask(env, loader))


def ask_ahead() -> None:
    """Start asking the installed drivers. The next `find_devices` takes their answers."""
    _asked_ahead.update({driver: _ask(driver.env) for driver in _drivers(()) if driver not in _asked_ahead})


def _devices(driver: Driver) -> list[Found]:
    shown = _answer(_asked_ahead.pop(driver) if driver in _asked_ahead else _ask(driver.env))
    if shown is None:
        _log.warning("The OpenCL driver %s crashed or hung when asked for its devices", driver.library)
        return []
    return [Found(f"{driver.name}-{n}", driver, said, len(shown) > 1) for n, said in enumerate(shown)]


def find_devices(icds: Sequence[Path] = ()) -> list[Found]:
    """Return the devices that can compile: GPUs, then CPUs (the wheel's PoCL first), then simulators."""
    drivers = list(_asked_ahead) if _asked_ahead and not icds else _drivers(icds)
    with ThreadPoolExecutor(16) as pool:
        found = [device for devices in pool.map(_devices, drivers) for device in devices]
    usable = [device for device in found if device.description.can_compile]
    if usable != found and not any(device.description.kind == "cpu" for device in usable):
        _log.warning(
            "The PoCL here is too old to compile for this CPU. For a CPU device, install a newer one "
            "(Debian 12: apt install pocl-opencl-icd)"
        )
    return sorted(usable, key=lambda device: _KINDS.index(device.description.kind))

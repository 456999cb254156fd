"""Building the OpenCL loader layer, `layer.c`, with this machine's C compiler."""

import atexit
import hashlib
import os
import platform
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

from kernelgate.errors import KernelgateError

DEVICES_VARIABLE = "KERNELGATE_OPENCL_DEVICES"
_SOURCE = Path(__file__).with_name("layer.c")
_PARTS = (_SOURCE, _SOURCE.with_name("programs.inc"))
_OPTIONS = ("-shared", "-fPIC", "-O1")


def build_layer() -> Path:
    """Return the layer's library, built on first use. Raise KernelgateError if it cannot be built."""
    # A home folder may be shared by unlike machines.
    target = repr((_OPTIONS, platform.machine(), platform.libc_ver())).encode()
    text = b"".join(part.read_bytes() for part in _PARTS)
    library = _cache_folder() / f"layer-{hashlib.sha256(text + target).hexdigest()[:16]}.so"
    if library.exists():
        return library
    compiler = shutil.which("gcc") or shutil.which("cc")
    if not compiler:
        raise KernelgateError("there is no C compiler to build the OpenCL layer; apt install build-essential")
    try:
        with tempfile.TemporaryDirectory(dir=library.parent) as folder:
            built = Path(folder, library.name)
            command = [compiler, *_OPTIONS, "-o", str(built), str(_SOURCE)]
            subprocess.run(command, capture_output=True, errors="replace", check=True)
            return built.replace(library)
    except (OSError, subprocess.CalledProcessError) as error:
        said = getattr(error, "stderr", str(error)).strip()[-500:]
        raise KernelgateError(f"{compiler} cannot build the OpenCL layer: {said}") from None


def _cache_folder() -> Path:
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "kernelgate" / "layers"
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return _temporary_folder()
    return folder.absolute() if os.access(folder, os.W_OK) else _temporary_folder()


@cache
def _temporary_folder() -> Path:
    folder = tempfile.mkdtemp(prefix="kernelgate-layer-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)

"""The Python in which kernelgate's own programs run inside a job."""

import shutil
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import cache_from_source, find_spec
from pathlib import Path

from kernelgate_runner.environments.base import Checkout
from kernelgate_runner.environments.errors import SuiteError

_PLUGIN = {
    "kernelgate": ("__init__", "errors"),
    "kernelgate_runner": ("__init__",),
    "kernelgate_runner.devices": ("__init__",),
    "kernelgate_runner.devices.opencl": ("__init__", "ask_driver", "drivers", "naming", "oclgrind"),
    "kernelgate_runner.pytest_plugin": (
        *("__init__", "buffers", "choice", "hooks", "kernel", "marker", "parameters", "queue"),
    ),
}
"""The modules of the `kernel` fixture, by package."""
_RUN_SCRIPT = """
import runpy, sys
sys.path[:] = [sys.argv.pop(1), *filter(None, sys.path)]
runpy.run_path(sys.argv.pop(1), run_name="__main__")
"""


def interpreter(checkout: Checkout) -> str:
    """Return the Python of the suite's `setup` or `image`, or else the runner's, which no image can run."""
    if checkout.outside_image and not checkout.python:
        raise SuiteError("The image has no `python3`, which pytest and lit need; install one in `setup`")
    return checkout.python or sys.executable


def script_command(checkout: Checkout, script: Path, *packages: str) -> list[str]:
    """Return the command that runs one of kernelgate's scripts, with our copies of these packages."""
    python = interpreter(checkout)
    if not checkout.python:
        return [python, "-P", str(script)]
    folder = Path(tempfile.mkdtemp(prefix=f"{script.stem}-", dir=checkout.scratch))
    for package in packages:
        shutil.copytree(_folder_of(package), folder / package, ignore=shutil.ignore_patterns("tests"))
    return [python, "-c", _RUN_SCRIPT, str(folder), str(shutil.copy(script, folder))]


def copy_modules(package: str, modules: Iterable[str], folder: Path) -> None:
    """Copy modules to a new folder, with the bytecode that spares a Python like ours from compiling them."""
    (folder / "__pycache__").mkdir(parents=True)
    home = _folder_of(package)
    for source in (home / f"{module}.py" for module in modules):
        shutil.copy2(source, folder)  # Bytecode counts only for a source with the same time.
        with suppress(OSError):
            shutil.copy(cache_from_source(str(source)), folder / "__pycache__")


def copy_plugin(folder: Path) -> None:
    """Install kernelgate's pytest plugin in `folder`, for a Python that has not got kernelgate."""
    for package, modules in _PLUGIN.items():
        copy_modules(package, modules, folder.joinpath(*package.split(".")))
    info = folder / "kernelgate_plugin-0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: kernelgate-plugin\nVersion: 0\n")
    (info / "entry_points.txt").write_text("[pytest11]\nkernelgate = kernelgate_runner.pytest_plugin.hooks\n")


def _folder_of(package: str) -> Path:
    spec = find_spec(package)
    assert spec
    assert spec.origin
    return Path(spec.origin).parent

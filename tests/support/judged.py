"""A repository whose last commit is planned, run and judged with real tools, on a declared device."""

import textwrap

from kernelgate.model.jobs import Device
from kernelgate_cli.project import open_project
from kernelgate_cli.testing.running import Wanted, run_here
from kernelgate_runner.devices.base import LocalDevice
from tests.support.suites import BARE_PYTEST

CONFIG = ".github/kernelgate.yml"
PYTEST_SUITE = "suites: {unit: {type: pytest, root: t}}\n"


def declared(name="cpu", health="true"):
    device = Device(
        id=f"{name}0", name=f"Plain {name}", driver="plain", driver_version="1.0", features=(name,)
    )
    return LocalDevice(device, env=BARE_PYTEST, health_command=health)


def passing(*names):
    return "".join(f"def {name}(): pass\n" for name in names)


def lit_config(extra=""):
    return textwrap.dedent("""
        import lit.formats
        config.name = "sample"
        config.test_format = lit.formats.ShTest()
        config.suffixes = [".test"]
    """) + extra  # fmt: skip


def judged(repo, before, after, devices=None, **wanted):
    repo.commit(before)
    repo.commit(after)
    with open_project(repo.path, base="HEAD^") as source:
        return run_here(source, Wanted(**wanted), lambda: devices or [declared()], quiet=True).judgement


def changes(judgement):
    return {changed.id: str(changed.kind) for changed in judgement.changes}


def hanging(link):
    """A test that points `link` at its process id, and then waits."""
    return f"import os, time\ndef test_hang(): os.symlink(str(os.getpid()), {str(link)!r}); time.sleep(600)\n"

"""A suite in a folder, behind its real adapter."""

from kernelgate.config.models import Suite, Variant
from kernelgate.model.jobs import Device
from kernelgate_runner.adapters.base import Workspace
from kernelgate_runner.adapters.registry import adapter_for
from kernelgate_runner.environments.base import Checkout, LocalDevice
from kernelgate_runner.processes.launcher import Launcher
from tests.support.repos import Repo

BARE_PYTEST = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
"""Loading every installed plugin would take most of a short pytest run."""
DEVICE = LocalDevice(
    Device(id="test", name="Test device", driver="none", driver_version="1", features=("cpu", "fp64")),
    env={"CHOSEN_DEVICE": "test"},
)


def make_adapter(folder, files=None, *, variant=None, device=DEVICE, launcher=None, **suite):
    repo = Repo(folder / "repo")
    repo.write(files or {})
    (folder / "scratch").mkdir(exist_ok=True)
    checkout = Checkout(repo.path, folder / "scratch", launcher or Launcher())
    return adapter_for(Workspace(checkout, Suite(**{"root": ".", **suite}), device, variant or Variant()))


async def listing(adapter):
    return {test.id: test for test in await adapter.list_tests()}


async def run(adapter, *ids):
    """The named tests, or all of them, by id. Each must get exactly one result."""
    listed = await listing(adapter)
    tests = [listed[id] for id in ids or listed]
    results = [result async for result in adapter.run(tests)]
    assert sorted(result.id for result in results) == sorted(test.id for test in tests)
    return {result.id: result for result in results}


def statuses(results):
    return {id: str(result.status) for id, result in results.items()}

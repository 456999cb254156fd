"""The slot in which a runner takes build jobs, one at a time, beside its devices' jobs."""

import platform
from collections.abc import Sequence

from kernelgate.digest import digest
from kernelgate.model.jobs import BuildSpec, Device
from kernelgate.model.protocol import CAPABILITIES, FIRST_CAPABILITIES
from kernelgate_runner.agent.slot import DeviceSlot
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.environments.sandboxed import Host


async def _tell_nobody() -> None:
    """A builder that is out of service asks for no work, and so goes offline."""


class BuilderSlot(DeviceSlot):
    capabilities = (BuildSpec.kind, *(each for each in CAPABILITIES if each not in FIRST_CAPABILITIES))

    def __init__(self, host: Host, devices: Sequence[LocalDevice]) -> None:
        features = {platform.system().lower(), platform.machine().lower(), *host.settings.features}
        features.update(feature for each in devices for feature in each.device.features)
        # Processes that share a token have other devices, and so other builders.
        id = f"builder-{digest(sorted(each.device.id for each in devices))[:6]}"
        builder = Device(
            id=id, name="builder", driver="", driver_version="", features=tuple(sorted(features))
        )
        super().__init__(host, LocalDevice(builder, health_command="true"), _tell_nobody)

    async def refresh(self) -> bool:
        return False

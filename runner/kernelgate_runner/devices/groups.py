"""Combining several devices of one host into the one device that a job holds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kernelgate.errors import KernelgateError
from kernelgate_runner.devices.base import VISIBILITY_VARIABLES, LocalDevice
from kernelgate_runner.devices.checks import DetectedDevice
from kernelgate_runner.processes.launcher import Launcher


@dataclass(frozen=True)
class DeviceGroup(LocalDevice):
    """Devices that one job sees together. It is described as its first member is."""

    members: tuple[LocalDevice, ...] = ()

    @property
    def count(self) -> int:
        return len(self.members)

    async def check_health(self, launcher: Launcher, scratch: Path) -> str | None:
        """Check that a job sees exactly the members, and that each works."""
        detected = [each for each in self.members if isinstance(each, DetectedDevice)]
        if len(detected) == len(self.members):
            checks = tuple(
                same[0]._replace(identities=tuple(name for check in same for name in check.identities))
                for same in zip(*(each.checks for each in detected), strict=True)
            )
            whole = replace(detected[0], env=self.env, checks=checks, refusal=self.refusal)
            return await whole.check_health(launcher, scratch)
        for member in self.members:
            if error := await member.check_health(launcher, scratch):
                return f"{member.device.id}: {error}"
        return None


def combine(members: Sequence[LocalDevice]) -> LocalDevice:
    """Return a device that stands for all these. Raise KernelgateError if no job can see them together."""
    first = members[0]
    if len(members) == 1:
        return first
    ids = ", ".join(each.device.id for each in members)
    if len({each.device.id for each in members}) < len(members):
        raise KernelgateError(f"a job cannot hold {ids} together: a device is named twice")
    if len({(each.device.driver, each.env.keys() == first.env.keys()) for each in members}) > 1:
        raise KernelgateError(f"a job cannot hold {ids} together: their drivers differ")
    shared = [name for name in first.device.features if all(name in m.device.features for m in members)]
    return DeviceGroup(
        first.device.model_copy(update={"features": tuple(shared)}),
        env=_joined([each.env for each in members], ids),
        sandbox_env=_joined([each.sandbox_env for each in members], ids),
        paths=tuple(dict.fromkeys(path for each in members for path in each.paths)),
        refusal=next((each.refusal for each in members if each.refusal), None),
        counts_launches=all(each.counts_launches for each in members),
        members=tuple(members),
    )


def choose_members(first: LocalDevice, others: Iterable[LocalDevice], count: int) -> list[LocalDevice]:
    """Return `first` and the earliest others that can join it. Raise KernelgateError if too few can."""
    members, why = [first], "no other matching device is in service"
    for other in others:
        if len(members) < count and other.device.id != first.device.id:
            try:
                combine([*members, other])
                members.append(other)
            except KernelgateError as error:
                why = str(error)
    if len(members) < count:
        raise KernelgateError(f"the suite needs {count} devices (`device_count`), but {why}")
    return members


def _joined(envs: Sequence[Mapping[str, str]], ids: str) -> dict[str, str]:
    joined = {}
    for name in {name: None for env in envs for name in env}:
        values = list(dict.fromkeys(env[name] for env in envs if name in env))
        if name in VISIBILITY_VARIABLES and values == ["0"]:
            # It counts among the devices that something else has left visible.
            values = [str(number) for number in range(len(envs))]
        if len(values) > 1 and name not in VISIBILITY_VARIABLES:
            raise KernelgateError(f"a job cannot hold {ids} together: they need different values of {name}")
        joined[name] = ",".join(values)
    return joined

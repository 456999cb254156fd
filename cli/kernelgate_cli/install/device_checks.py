"""The checks of `kernelgate doctor --devices`."""

import platform
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from kernelgate_cli.install.findings import Finding, failed, not_checked, ok, warning
from kernelgate_cli.install.runner_checks import DRIVER_ADVICE, judge_devices, judge_sandbox
from kernelgate_runner.agent.device_trials import ApiTrial, DeviceTrial, try_devices
from kernelgate_runner.devices.base import VISIBILITY_VARIABLES
from kernelgate_runner.settings import load


async def check_devices(config: Path | None) -> dict[str, list[Finding]]:
    """Return the findings on this machine, and then on each device by its id."""
    settings = load(config)
    trials, problem = await try_devices(settings)
    machine = [ok("versions", _versions()), judge_sandbox(problem, wanted=settings.sandbox.enabled)]
    return {
        "machine": machine if trials else [*machine, *judge_devices([])],
        **{f"device {trial.local.device.id}": list(judge_trial(trial)) for trial in trials},
    }


def _versions() -> str:
    system = platform.system()
    with suppress(OSError):
        system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return (
        f"kernelgate {version('kernelgate')}, Python {platform.python_version()}, {system}, "
        f"kernel {platform.release()}, {platform.machine()}"
    )


def judge_trial(trial: DeviceTrial) -> Iterator[Finding]:
    device, env = trial.local.device, trial.local.env
    versions = ", ".join(map(" ".join, ((device.driver, device.driver_version), *device.versions)))
    yield ok("device", f"{device.name}; {versions}")
    yield ok("features", " ".join(device.features))
    # Only these, since a declared device's other variables may hold secrets.
    if pins := [f"{name}={env[name]}" for name in VISIBILITY_VARIABLES if name in env]:
        yield ok("variables", " ".join(pins))
    if trial.error:
        yield failed("health", trial.error, DRIVER_ADVICE)
    elif not trial.apis:
        yield ok("health", "its health command passed")
        yield from not_checked("only its health command knows how to reach a declared device", "kernel")
    for api in trial.apis:
        yield _judge_api(api)
    yield _judge_nodes(trial)


def _judge_api(trial: ApiTrial) -> Finding:
    api = trial.check.api
    if trial.error:
        return failed(api, trial.error, DRIVER_ADVICE)
    detail = f"{trial.check.proves}, and saw no other device"
    if trial.launches:
        return ok(api, f"{detail}; launches are counted")
    if api == "opencl":
        advice = "the layer did not load; install a C compiler: apt install build-essential"
        return warning(api, f"{detail}; launches cannot be seen", advice)
    return ok(api, f"{detail}; launches cannot be seen")


def _judge_nodes(trial: DeviceTrial) -> Finding:
    if trial.foreign_nodes:
        detail = f"a job can also open {' '.join(map(str, trial.foreign_nodes))}"
        return warning("nodes", detail, "get the sandbox working; variables do not confine hostile code")
    visible = " ".join(map(str, trial.visible_nodes)) or "no GPU node"
    return ok("nodes", f"a job sees {visible}; {len(trial.hidden_nodes)} others are hidden")

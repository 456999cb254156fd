"""What counting kernel launches adds to the CPU time of `kernels/`."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure, Missing
from benchmarks.inputs.history import Commit, write_repository
from benchmarks.inputs.sample import sample_files
from kernelgate_runner.devices.discovery import find_devices
from kernelgate_runner.devices.launches import LaunchCounter
from kernelgate_runner.settings import RunnerSettings

_RUNS = 7
_PYTEST = (sys.executable, "-m", "pytest", "-q", "kernels")


def _cpu_seconds(folder: Path, *envs: Mapping[str, str]) -> list[float]:
    """Run the suite with each set of variables, at once on one core, so that all meet the same noise."""
    core = {min(os.sched_getaffinity(0))}
    processes = [
        subprocess.Popen(
            _PYTEST,
            cwd=folder,
            env={**os.environ, **env},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: os.sched_setaffinity(0, core),
        )
        for env in envs
    ]
    seconds = []
    for process in processes:
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds.append(usage.ru_utime + usage.ru_stime)
    assert not any(process.returncode for process in processes), "pytest failed"
    return seconds


async def measure(scratch: Path) -> list[Figure]:
    device = next((local for local in find_devices(RunnerSettings()) if local.counts_launches), None)
    if device is None:
        raise Missing("an OpenCL device and a C compiler")
    write_repository(scratch, [Commit(sample_files())])
    plain = {name: value for name, value in device.env.items() if name != "OPENCL_LAYERS"}
    # This run fills the driver's kernel cache.
    said = subprocess.run(_PYTEST, cwd=scratch, env=os.environ | plain, capture_output=True, check=True)
    tests = int(said.stdout.partition(b" passed")[0].split()[-1])
    pairs = []
    for _ in range(_RUNS):
        with LaunchCounter(device) as counter:
            ours, theirs = _cpu_seconds(scratch, {**device.env, **counter.listen(scratch)}, plain)
            start = time.process_time()
            launches, *_ = (counter.take() for _ in range(tests))  # The runner reads after each test.
            pairs.append((ours + time.process_time() - start, theirs))
        assert launches, "the layer counted nothing"
    ratio, baseline = median(ours / theirs for ours, theirs in pairs), median(theirs for _, theirs in pairs)
    return [
        Figure(
            f"CPU time of `kernels/` with its {sum(launches.values())} kernel launches counted",
            f"{ratio * baseline:.2f} s ({ratio:.3f} times)",
            f"{baseline:.2f} s: without the OpenCL layer",
            "at most 1.02 times",
            ratio <= 1.02,
        )
    ]

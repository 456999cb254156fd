"""Hand a job to the code for its kind."""

from collections.abc import Callable

from kernelgate.model.jobs import AnySpec, BuildSpec, Hints, ProbeSpec, TestSpec
from kernelgate.model.protocol import Ending
from kernelgate.model.results import Report
from kernelgate_runner.environments.base import Environment
from kernelgate_runner.jobs.image_stamps import fitting_hints, stamping
from kernelgate_runner.jobs.testing import run_tests


async def execute(
    spec: AnySpec, hints: Hints, environment: Environment, emit: Callable[[Report], None]
) -> Ending:
    """Do the job, passing each piece of its report to `emit`."""
    hints, emit = await fitting_hints(spec, hints, environment), stamping(spec, environment, emit)
    match spec:
        case TestSpec(list_only=True):
            from kernelgate_runner.jobs.listing import list_both_sides

            return await list_both_sides(spec, environment, emit)
        case TestSpec():
            return await run_tests(spec, hints, environment, emit)
        case ProbeSpec():
            from kernelgate_runner.jobs.probe import probe_markers  # The scanner is slow to import.

            return await probe_markers(spec, environment, emit)
        case BuildSpec():
            from kernelgate_runner.jobs.building import run_build

            return await run_build(spec, environment, emit)

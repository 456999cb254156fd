"""Recording with each result the image that it came from. A tag moves, so only the digest tells."""

from collections.abc import Callable
from contextlib import suppress

from kernelgate.config.models import Suite
from kernelgate.model.jobs import AnySpec, Hints
from kernelgate.model.results import Report, Result
from kernelgate_runner.environments.base import Environment, Side, suite_of
from kernelgate_runner.environments.errors import SuiteError

_OF_BASE = ("base_results", "left_device")


async def fitting_hints(spec: AnySpec, hints: Hints, environment: Environment) -> Hints:
    """Return the hints without the base's results from another image than the base has now."""
    suite = suite_of(spec, "base")
    if not (hints.base_results and suite and suite.image):
        return hints
    with suppress(SuiteError):  # The job reports it if it comes to need the base.
        await environment.images.resolve(suite)
    now = _digest(suite, environment)
    return hints.model_copy(
        update={"base_results": tuple(r for r in hints.base_results if now == r.image != "")}
    )


def stamping(
    spec: AnySpec, environment: Environment, emit: Callable[[Report], None]
) -> Callable[[Report], None]:
    """Return an `emit` that adds the images' digests, and once, what the environment has to say."""
    if not any(suite.image for suite in spec.suites):
        return emit
    said: set[str] = set()

    def stamp(piece: Report) -> None:
        image = environment.images.known(suite_of(spec, "head"))
        notes = [f"The image of {spec.cell.suite} was {image}."] if image else []
        unsaid = [note for note in dict.fromkeys((*notes, *environment.images.notes)) if note not in said]
        said.update(unsaid)
        update: dict[str, object] = {"notes": (*piece.notes, *unsaid)}
        for name, value in piece:
            if isinstance(value, tuple) and value and isinstance(value[0], Result):
                side: Side = "base" if name in _OF_BASE else "head"
                digest = {"image": _digest(suite_of(spec, side), environment)}
                update[name] = tuple(result.model_copy(update=digest) for result in value)
        emit(piece.model_copy(update=update))

    return stamp


def _digest(suite: Suite | None, environment: Environment) -> str:
    image = environment.images.known(suite)
    return image.digest if image else ""

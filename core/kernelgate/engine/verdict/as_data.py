"""Turn a judgement into the JSON values that `kernelgate test --json` and a run's download share."""

from collections.abc import Callable, Mapping

from kernelgate.engine.verdict.model import ChangeKind, Judgement, Outcome
from kernelgate.model.jobs import Device


def device_data(device: Device | None) -> dict[str, str | None]:
    return {
        "device_name": device.name if device else None,
        "driver": device.driver if device else None,
        "driver_version": device.driver_version if device else None,
    }


def judgement_data(
    judgement: Judgement, more: Callable[[Outcome], Mapping[str, object]] = lambda _: {}
) -> dict[str, object]:
    """Return the results, changes and problems. `more` gives further keys for each result."""
    return {
        "results": [
            {
                **outcome.cell._asdict(),
                "id": outcome.result.id,
                "status": outcome.result.status,
                **device_data(outcome.device),
                "image": outcome.result.image or None,
                "message": outcome.result.message,
                "blame": outcome.blame,
                "explanation": outcome.explanation,
                "difference": outcome.difference,
                "launches": outcome.result.launches,
                "launches_counted_for": outcome.result.counted_for,
                **more(outcome),
            }
            for outcome in judgement.outcomes
        ],
        "lost": list(dict.fromkeys(lost.id for lost in judgement.changed(ChangeKind.LOST))),
        "changes": [
            {**changed.cell._asdict(), "id": changed.id, "change": changed.kind}
            for changed in judgement.changes
        ],
        "never_ran": judgement.never_ran,
        "problems": [
            {**cell.cell._asdict(), "summary": problem.summary, "log": problem.log}
            for cell in judgement.cells
            for problem in cell.problems
        ],
    }

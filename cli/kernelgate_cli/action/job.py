"""The job that the action is a step of: its event, its inputs and its folders."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Self

from pydantic import StringConstraints, ValidationError

from kernelgate.errors import KernelgateError
from kernelgate.model.record import Record
from kernelgate_cli.testing.running import Wanted

EVENTS = ("pull_request", "merge_group", "push", "schedule", "workflow_dispatch")

Sha = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{40,64}$")]


class Branch(Record):
    ref: str
    sha: Sha


class PullRequest(Record):
    head: Branch
    base: Branch


class MergeGroup(Record):
    head_sha: Sha
    base_sha: Sha


class Payload(Record):
    pull_request: PullRequest | None = None
    merge_group: MergeGroup | None = None


@dataclass(frozen=True)
class Job:
    event: str
    change: PullRequest | MergeGroup | None
    workspace: Path
    temporary: Path
    server: str
    run_tests: bool
    wanted: Wanted
    runner_config: Path | None
    token: str = field(repr=False)

    @classmethod
    def from_environment(cls) -> Self:
        """Read the job. The token is taken out of the environment, which builds and tests inherit."""
        token = os.environ.pop("KERNELGATE_INPUT_TOKEN", "").strip()
        event, runner_config = required("GITHUB_EVENT_NAME"), _input("RUNNER_CONFIG")
        if event not in EVENTS:
            raise KernelgateError(f"the action does not run on `{event}`; use one of {', '.join(EVENTS)}")
        # As in action.yml's conditions, case is ignored and spaces are not.
        run_tests = os.environ.get("KERNELGATE_INPUT_RUN_TESTS", "").lower()
        if run_tests not in ("true", "false"):
            raise KernelgateError(f"`run-tests` must be true or false, not {run_tests!r}")
        return cls(
            event=event,
            change=_change(event),
            workspace=Path(required("GITHUB_WORKSPACE")),
            temporary=Path(required("RUNNER_TEMP")),
            server=required("GITHUB_SERVER_URL"),
            run_tests=run_tests == "true",
            wanted=Wanted(suite=_input("SUITE"), device=_input("DEVICE")),
            runner_config=Path(runner_config) if runner_config else None,
            token=token,
        )


def required(variable: str) -> str:
    if not (value := os.environ.get(variable)):
        raise KernelgateError(f"{variable} is not set; this runs only as a step in GitHub Actions")
    return value


def _input(name: str) -> str | None:
    return os.environ.get(f"KERNELGATE_INPUT_{name}", "").strip() or None


def _change(event: str) -> PullRequest | MergeGroup | None:
    if event not in Payload.model_fields:
        return None
    try:
        payload = Payload.model_validate_json(Path(required("GITHUB_EVENT_PATH")).read_bytes())
    except (OSError, ValidationError) as error:
        raise KernelgateError(f"cannot read the event: {error}") from None
    if change := payload.pull_request or payload.merge_group:
        return change
    raise KernelgateError(f"the event has no `{event}`")

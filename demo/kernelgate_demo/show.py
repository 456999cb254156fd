"""The demo's two modes: playing the story, and staying up."""

import asyncio
import json
import signal
import textwrap
from dataclasses import asdict
from pathlib import Path

import typer

from kernelgate.errors import KernelgateError
from kernelgate_demo import story
from kernelgate_demo.stage import REPOSITORY, open_stage
from kernelgate_demo.story import IssueView, PullView
from kernelgate_runner.devices.base import LocalDevice
from kernelgate_runner.devices.discovery import chosen_devices
from kernelgate_runner.environments.sandbox import sandbox_problem
from kernelgate_runner.settings import RunnerSettings, load


def _tell(text: str) -> None:
    typer.echo(text, err=True)


def _introduce(devices: list[LocalDevice]) -> None:
    _tell("Starting a local stand-in for GitHub, the bot, and a runner with:")
    for each in (local.device for local in devices):
        _tell(f"  {each.name}, driver {each.driver} {each.driver_version} ({', '.join(each.features)})")


def _print(view: PullView | IssueView) -> None:
    typer.secho(f"\n== {view.scene}\n", bold=True)
    typer.echo(f"#{view.number} {view.title}")
    if isinstance(view, PullView):
        typer.echo(f"check: {view.check}    labels: {', '.join(view.labels)}")
    for text in [view.comment] if isinstance(view, PullView) else filter(None, [view.body, *view.comments]):
        typer.echo("\n" + textwrap.indent(text, "  | ", lambda line: True))


def _stop_on_sigterm() -> None:
    """Make SIGTERM cancel the main task as Ctrl-C does, so that everything is cleaned up."""
    main = asyncio.current_task()
    assert main
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, main.cancel)


async def play(*, as_json: bool) -> None:
    _stop_on_sigterm()
    found, problem = await asyncio.gather(
        asyncio.to_thread(chosen_devices, RunnerSettings()), sandbox_problem(RunnerSettings())
    )
    cpus, gpus = ([each for each in found if kind in each.device.features] for kind in ("cpu", "gpu"))
    if not cpus:
        raise KernelgateError("the demo needs an OpenCL CPU device; install PoCL (Debian: pocl-opencl-icd)")
    devices = cpus[:1] + gpus[:1]
    _introduce(devices)
    views = []
    async with open_stage(story.story_files(), devices, paced=False, issues=[story.BLOCKER_TITLE]) as stage:
        async for view in story.Story(stage).scenes(sandboxed=not problem):
            views.append(view)
            if not as_json:
                _print(view)
    if as_json:
        kinds = {"pull_requests": PullView, "issues": IssueView}
        shown = {name: [asdict(it) for it in views if isinstance(it, kind)] for name, kind in kinds.items()}
        typer.echo(json.dumps(shown))


async def keep(folder: Path | None, runner_config: Path | None) -> None:
    _stop_on_sigterm()
    if folder and not folder.is_dir():
        raise KernelgateError(f"{folder} is not a folder")
    settings = load(runner_config)
    devices = await asyncio.to_thread(chosen_devices, settings)
    _introduce(devices)
    source, issues = folder or story.story_files(), [] if folder else [story.BLOCKER_TITLE]
    async with open_stage(source, devices, paced=True, issues=issues, runner_settings=settings) as stage:
        if folder is None:
            await story.Story(stage).open_examples()
        _tell(f"\nThe repository:  {stage.hub.url}/{REPOSITORY}")
        _tell(f"The bot's pages: {stage.bot_url}\nCtrl-C stops it all.\n")
        addresses = {
            "api": stage.hub.api,
            "repo": REPOSITORY,
            "clone_url": stage.hub.clone_url(stage.repo),
            "bot": stage.bot_url,
            "tokens": {person.login: person.token for person in (stage.maintainer, stage.outsider)},
        }
        typer.echo(json.dumps(addresses))
        await stage.runner

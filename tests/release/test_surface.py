"""Every public name of release 0.1.0 still exists. Names may be added."""

import re

import pytest

from tests.release import surface
from tests.release.internals import bot_setting_values, config_schemas
from tests.release.recorded import recorded
from tests.release.restoring import upgraded
from tests.support.hub import create_project
from tests.support.repos import ROOT

RELEASED = recorded("surface")


def gone(released, today):
    return sorted(set(released) - set(today))


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return surface.sample_project(tmp_path_factory.mktemp("surface"))


def test_every_command_keeps_its_flags():
    assert gone(RELEASED["commands"], surface.commands_and_flags()) == []


@pytest.mark.parametrize("line", RELEASED["json"], ids=lambda line: line.split()[0])
def test_a_command_keeps_its_json_keys_and_its_exit_code(sample, line):
    released = RELEASED["json"][line]

    exit_code, keys = surface.json_output(sample, line)

    assert gone(released["keys"], keys) == []
    assert exit_code == released["exit_code"]


@pytest.mark.parametrize("config", RELEASED["config"])
def test_a_config_keeps_its_keys_and_choices(config):
    assert gone(RELEASED["config"][config], surface.config_keys(config_schemas()[config])) == []


async def test_the_bot_takes_a_setting_from_each_of_its_variables(hub):
    key = (await create_project(hub)).app.pem.strip()
    variables = RELEASED["bot_variables"] | {"KERNELGATE_PRIVATE_KEY": key}

    values = bot_setting_values(variables)

    assert [name for name, value in variables.items() if value not in values] == []


def test_the_variables_of_the_runner_the_commands_and_the_jobs_keep_their_names():
    sources = (path for folder in ("core", "runner", "cli") for path in (ROOT / folder).rglob("*.py"))
    quoted = {name for path in sources for name in re.findall(r'"([A-Z_]+)"', path.read_text())}

    assert gone(RELEASED["other_variables"], quoted) == []


async def test_the_bot_keeps_its_routes_metrics_and_slash_commands(hub, tmp_path):
    async with upgraded(hub, tmp_path, f"sqlite:///{tmp_path}/bot.db") as bench:
        answers = {route: await surface.answer_to(bench, route) for route in RELEASED["routes"]}

        assert answers == RELEASED["routes"]
        assert gone(RELEASED["metrics"], await surface.metrics(bench)) == []
        assert gone(RELEASED["slash_commands"], await surface.slash_commands(bench, 5)) == []

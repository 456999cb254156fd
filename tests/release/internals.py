"""Holds all that these tests know of kernelgate's Python modules. When a module moves, change this file."""

from kernelgate.config.models import Config
from kernelgate_bot.settings import read_settings
from kernelgate_runner.settings import RunnerSettings


def config_schemas():
    return {"repository": Config.model_json_schema(), "runner": RunnerSettings.model_json_schema()}


def bot_setting_values(environment):
    return {str(value) for value in read_settings(environment).model_dump().values()}


def renumber(project, ids):
    """Give the App, its installation and the repository the ids that a stored database knows them by."""
    state, repo, installation = project.hub.state, project.repo, project.installation
    state.repos[ids["repository"]] = state.repos.pop(repo.id)
    state.installations[ids["installation"]] = state.installations.pop(installation.id)
    project.app.id, repo.id, installation.id = ids["app"], ids["repository"], ids["installation"]

"""Addresses of the bot's pages."""

from kernelgate_bot.settings import Settings
from kernelgate_bot.store.rows import Repo


def repository_path(repo: Repo) -> str:
    return f"/repos/{repo.full_name}"


def run_path(repo: Repo, run_id: int) -> str:
    return f"{repository_path(repo)}/runs/{run_id}"


def run_url(settings: Settings, repo: Repo, run_id: int) -> str | None:
    return settings.public_url and settings.public_url + run_path(repo, run_id)

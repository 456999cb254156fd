"""Install an App on a repository, and tell the App."""

from kernelgate_demo.localhub.calls import World
from kernelgate_demo.localhub.shapes import identity
from kernelgate_demo.localhub.state import App, Installation, Json, Repo


def install(world: World, app: App, repo: Repo) -> Installation:
    """Install the App on a repository, extending the owner's installation if there is one."""
    for installation in world.state.installations.values():
        if (installation.app, installation.account) == (app, repo.owner):
            if repo not in installation.repos:
                installation.repos.append(repo)
                _announce_added(world, installation, repo)
            return installation
    installation = Installation(app, repo.owner, [repo], dict(app.permissions))
    world.state.installations[installation.id] = installation
    announce_installation(world, installation, "created")
    return installation


def announce_installation(world: World, installation: Installation, action: str) -> None:
    repos = [_brief(repo) for repo in installation.repos]
    payload = {"installation": world.shapes.installation(installation), "repositories": repos}
    world.webhooks.emit_to(installation.app, "installation", action, installation.account, payload)


def _announce_added(world: World, installation: Installation, repo: Repo) -> None:
    payload: Json = {
        "installation": world.shapes.installation(installation),
        "repository_selection": "selected",
        "repositories_added": [_brief(repo)],
        "repositories_removed": [],
        "requester": None,
    }
    world.webhooks.emit_to(installation.app, "installation_repositories", "added", repo.owner, payload)


def _brief(repo: Repo) -> Json:
    return {**identity(repo), "name": repo.name, "full_name": repo.full_name, "private": repo.private}

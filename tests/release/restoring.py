"""Starts today's bot on a database that the release wrote, with GitHub as the release left it."""

import contextlib
import dataclasses
import sqlite3
import subprocess
import time

import asyncpg
import jwt

from tests.release.internals import renumber
from tests.release.recorded import DATA, recorded
from tests.support.bench import open_bench
from tests.support.hub import create_project
from tests.support.repos import Repo

PUBLIC_URL = "http://127.0.0.1:9"  # Only for links, which then do not depend on the port.


def dialect(database_url):
    return database_url.partition(":")[0]


@contextlib.asynccontextmanager
async def open_site(project, folder, database_url):
    """Start a bot that offers sign-in, and wait until it has caught up with GitHub."""
    app = project.app
    app.callback_urls = [f"{PUBLIC_URL}/auth/callback"]
    settings = {"client_id": app.client_id, "client_secret": app.client_secret, "public_url": PUBLIC_URL}
    async with open_bench(
        project.hub, folder, project=project, database_url=database_url, **settings
    ) as bench:
        yield bench


@contextlib.asynccontextmanager
async def upgraded(hub, folder, database_url, *, watching=False):
    """Unless `watching`, the stored config watches no branch, since the release ran nothing there."""
    name = dialect(database_url)
    world = recorded(f"{name}/world")
    source = Repo(folder / "source")
    with (DATA / name / "repository.fast-export").open("rb") as commits:
        subprocess.run(["git", "fast-import", "--quiet"], stdin=commits, cwd=source.path, check=True)
    project = await create_project(hub, source=source.path)
    renumber(project, world["ids"])
    await _restore_github(project, world)
    await _restore_database(database_url, world, hub.url, watching)
    async with open_site(project, folder, database_url) as bench:
        yield bench


async def _restore_database(url, world, github_url, watching):
    """Load the dump as if it had just been written, so that nothing in it has expired."""
    dump = (DATA / dialect(url) / "dump.sql").read_text().replace(world["github_url"], github_url)
    age = time.time() - world["dumped_at"]
    shifts = "".join(
        f'UPDATE {table} SET "{column}" = "{column}" + {age} WHERE "{column}" > 1e9;'
        for table, columns in world["time_columns"].items()
        for column in columns
    )
    if not watching:
        shifts += """UPDATE trackers SET config = '{"branches":{"watch":[]},' || substr(config, 2);"""
    if dialect(url) == "sqlite":
        with contextlib.closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as connection:
            connection.executescript(f"PRAGMA synchronous = OFF; {dump} {shifts}")
    else:
        connection = await asyncpg.connect(url)
        await connection.execute(f"{dump} RESET search_path; {shifts}")
        await connection.close()


async def _as_app(project):
    """Return a client that writes as the App does."""
    hub, now = project.hub, int(time.time())
    proof = jwt.encode({"iss": str(project.app.id), "iat": now, "exp": now + 300}, project.app.pem, "RS256")
    async with hub.session.post(
        f"{hub.api}/app/installations/{project.installation.id}/access_tokens",
        headers={"Authorization": f"Bearer {proof}"},
        raise_for_status=True,
    ) as reply:
        token = (await reply.json())["token"]
    return hub.person(dataclasses.replace(project.app.bot, token=token), project.repo)


async def _restore_github(project, world):
    app = await _as_app(project)
    people = {each.login: each for each in (app, project.maintainer, project.outsider)}
    await project.outsider.fork()
    for label in sorted({label for issue in world["issues"] for label in issue["labels"]}):
        await app.request("POST", "/labels", {"name": label, "description": label})
    for issue in world["issues"]:
        author = people[issue["author"]]
        if issue["branch"]:
            number = await author.open_pull(issue["branch"], issue["title"], issue["body"], base="main")
        else:
            number = await author.open_issue(issue["title"], issue["body"])
        for login, body in issue["comments"]:
            await people[login].comment(number, body)
        if issue["labels"]:
            await app.label(number, *issue["labels"])
        if issue["state"] == "closed":
            await project.maintainer.close(number)
    for check in world["checks"]:
        await app.request("POST", "/check-runs", check)

"""Gathers what a user can see of a bot, as facts that do not depend on wording."""

import asyncio
import contextlib
import csv
import html
import json
import re
from xml.etree import ElementTree

from aiohttp import ClientSession, CookieJar

from tests.release.restoring import PUBLIC_URL
from tests.release.surface import output_of

HOME = "/repos/acme/kernels"
# Test names, the story's own `[[texts]]`, runners' names and the outcomes of probes.
_FACT = re.compile(
    r"\btest_[a-z_]+\b(?!\.py)|\[\[[a-z ]+\]\]|\b[a-z]+-runner\b|\b(?:passes|fails)(?= on cpu)"
)


def facts(text):
    return dict.fromkeys(sorted(_FACT.findall(html.unescape(text))), True)


@contextlib.asynccontextmanager
async def signed_in(bench):
    """Yield the maintainer's browser."""
    async with ClientSession(cookie_jar=CookieJar(unsafe=True)) as browser:
        async with browser.get(f"{bench.url}/auth/sign-in", allow_redirects=False) as reply:
            github = reply.headers["Location"]
        async with browser.post(github, data={"login": "maintainer"}, allow_redirects=False) as reply:
            callback = reply.headers["Location"].replace(PUBLIC_URL, bench.url)
        async with browser.get(callback, allow_redirects=False, raise_for_status=True):
            pass
        yield browser


def _results(body):
    report = json.loads(body)
    worded = {"headline": bool(report["headline"]), "gaps": len(report["gaps"])}
    results = [each | {"message": facts(each["message"])} for each in report["results"]]
    return report | worded | {"results": sorted(results, key=lambda each: each["id"])}


def _junit(body):
    return {
        f"{case.get('classname')} {case.get('name')}": [[each.tag, each.get("type")] for each in case]
        for case in ElementTree.fromstring(body).iter("testcase")
    }


def _spreadsheet(body):
    worded = ("blocker_state", "last_probe_on")
    rows = csv.DictReader(body.removeprefix("\ufeff").splitlines())
    return {row["test"]: row | {key: bool(row[key]) for key in worded} for row in rows}


def links(body):
    return sorted(set(re.findall(rf'href="({HOME}[^"?#]*)', body)))


def _page(body):
    return {"facts": facts(body), "links": dict.fromkeys(links(body), True)}


async def pages(bench, paths):
    """Read each page or download."""
    readers, seen = {"json": _results, "xml": _junit, "csv": _spreadsheet}, {}
    async with signed_in(bench) as browser:
        for path in paths:
            async with browser.get(bench.url + path) as reply:
                read = readers.get(path.rpartition(".")[2], _page)
                seen[path] = read(await reply.text()) if reply.status == 200 else reply.status
    return seen


async def github(bench):
    """Read what the bot has written on each issue, pull request and branch."""
    person, seen = bench.maintainer, {}
    for issue in await person.request("GET", "/issues?state=all"):
        comments = await person.comments(issue["number"])
        seen[f"#{issue['number']}"] = {
            "body": facts(issue["body"] or ""),
            "labels": sorted(label["name"] for label in issue["labels"]),
            "comments": [facts(each.body) for each in comments if each.app_id],
        }
    for branch in await person.request("GET", "/branches"):
        seen[branch["name"]] = await checks_on(person, branch["commit"]["sha"])
    for pull in await person.request("GET", "/pulls"):
        seen[f"#{pull['number']}"]["checks"] = await checks_on(person, pull["head"]["sha"])
    numbers = sorted(int(key[1:]) for key in seen if key.startswith("#"))
    return seen | {"numbers": numbers}


async def checks_on(person, sha):
    found = (await person.request("GET", f"/commits/{sha}/check-runs?filter=all"))["check_runs"]
    return [{key: each[key] for key in ("name", "conclusion", "details_url")} for each in found]


async def runners(database_url):
    """Run `kernelgate runners list`. Whether a device is online depends on the moment, and is left out."""
    listed = json.loads(
        await asyncio.to_thread(output_of, "runners", "list", "--json", DATABASE_URL=database_url)
    )
    for runner in listed["runners"]:
        for device in runner["devices"]:
            device["state"] = bool(device["state"])
    return listed

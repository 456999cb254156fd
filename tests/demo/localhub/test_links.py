"""Every link that the bot writes, on GitHub or on its own pages, leads somewhere in the demo."""

import html
import re

from aiohttp.test_utils import unused_port
from yarl import URL

from tests.bot.branches.scenes import FATE, WATCHED, open_scene
from tests.bot.tracking.scenes import OFF, disabled
from tests.bot.web.visiting import guest
from tests.support.bench import CONFIG
from tests.support.hub import create_project

ODD = "tests/test_a b#ü.py"


async def crawl(session, *origins):
    """Follow every link from these servers' front pages. Return each link with the page it leads to."""
    pages, links, waiting = {}, {}, [(URL(origin), None) for origin in origins]
    while waiting:
        link, source = waiting.pop()
        assert str(link.origin()) in origins, f"{source} leaves the demo for {link}"
        url = link.with_fragment(None)
        if url not in pages:
            async with session.get(url, allow_redirects=False) as reply:
                assert reply.status < 400, f"{source} links to {link}"
                pages[url] = await reply.text()
                found = re.findall(r'<a [^>]*href="([^"]*)"', pages[url])
                found += reply.headers.getall("Location", [])
            if not url.path.startswith("/auth/"):  # Each visit there makes a new address.
                waiting += [(url.join(URL(html.unescape(each))), url) for each in found]
        assert not link.fragment or f'id="{link.fragment}"' in pages[url], f"{source} links to {link}"
        links[str(link)] = pages[url]
    return links


async def test_the_links_of_comments_checks_issues_and_the_bots_pages_lead_somewhere(hub, tmp_path):
    port = unused_port()
    async with open_scene(hub, tmp_path, port=port, public_url=f"http://127.0.0.1:{port}") as scene:
        bench, home = scene.bench, f"{hub.url}/acme/kernels"
        number, bad = await scene.merge({FATE: "broken", **bench.edit()})
        await scene.a_day_later()
        regression = await scene.issue()
        blocker = await bench.maintainer.open_issue("Driver bug")
        unscheduled = WATCHED[CONFIG] + "disabled: {probe_budget_minutes: 0}\n"
        await scene.push({ODD: disabled(test_off=f"#{blocker}"), CONFIG: unscheduled})
        await bench.project.outsider.fork()
        held = await bench.pull({OFF: disabled(test_untracked=None)}, by=bench.project.outsider)
        await bench.say(held, f"/ok-to-test {await bench.maintainer.head_sha(held)}")
        await scene.work()

        links = await crawl((await guest(bench, "maintainer")).session, hub.url, bench.url)

    issue = links[f"{home}/issues/{regression.number}"]
    assert f'/commit/{bad}">{bad[:7]}</a></strong>, from <a href="/acme/kernels/issues/{number}">' in issue
    assert "+broken" in links[f"{home}/commit/{bad}"]
    files = {URL(link).path.split("/", 5)[5]: page for link, page in links.items() if "/blob/" in link}
    assert "def test_off" in files[ODD]
    assert "def test_untracked" in files[OFF]
    assert "def test_one" in files["tests/test_b.py"]


async def test_only_references_that_exist_and_stand_in_plain_text_become_links(hub, project):
    sha = project.repo.git.branch("main")
    await project.maintainer.open_issue("Bug", f"#1, {sha}; `#1` [#1](/) a/b#1 #1a #2 deadbeef '1' <i>")
    async with hub.session.get(f"{hub.url}/acme/kernels/issues/1") as reply:
        assert (
            f'<a href="/acme/kernels/issues/1">#1</a>, <a href="/acme/kernels/commit/{sha}">{sha[:7]}</a>; '
            '<code>#1</code> <a href="/">#1</a> a/b#1 #1a #2 deadbeef &#39;1&#39; &lt;i>'
        ) in await reply.text()


async def test_any_file_is_shown_as_text_and_a_missing_one_is_a_404(hub):
    await create_project(hub, {"a.cl": b"\n<b>caf\xe9\r\n", "a.bin": b"\0\1"})
    for path, status, shown in (
        ("blob/main/a.cl", 200, 'data-line="2">&lt;b&gt;caf?</span>'),
        ("blob/main/a.bin", 200, "binary file"),
        ("commit/main", 200, "+&lt;b&gt;caf?"),
        ("blob/main/b.cl", 404, "no such file"),
        ("blob/main/%00", 404, "no such file"),
        ("commit/--all", 404, "no such commit"),
    ):
        async with hub.session.get(f"{hub.url}/acme/kernels/{path}") as reply:
            assert (reply.status, shown in await reply.text()) == (status, True), path


async def test_an_installations_page_adds_a_repository_once(hub, project, inbox):
    await hub.create_repo("acme/more")
    for _ in range(2):
        await hub.session.post(f"{hub.url}/apps/kernelgate/installations/new", data={"repo": "acme/more"})
    assert await inbox.names() == ["installation_repositories.added"]
    async with hub.session.get(f"{hub.url}/settings/installations/{project.installation.id}") as reply:
        assert (await reply.text()).count(">installed<") == 2

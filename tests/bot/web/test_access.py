import re

import pytest
from aiohttp import web
from aiohttp.test_utils import make_mocked_request

from kernelgate_bot.web import access
from kernelgate_bot.web.cookies import Attempt, Jar, Visitor
from tests.bot.web.visiting import HOME, guest, open_site, run_path, served
from tests.support.bench import CPU, FAILING, FILES, bot_settings
from tests.support.hub import create_project, eventually


@pytest.fixture(autouse=True)
def _brief_memory(monkeypatch):
    monkeypatch.setattr(access, "RECHECK_SECONDS", 0.05)


async def becomes(visitor, path, status):
    async def answered():
        return (await visitor.get(path)).status == status

    await eventually(answered)


async def test_a_private_repository_answers_strangers_exactly_as_an_unknown_one(hub, tmp_path):
    async with open_site(hub, tmp_path, private=True) as bench:
        wire, number = await bench.wire(), await bench.pull()
        await wire.work(FAILING)
        run = await run_path(bench, number)
        bench.project.person("reader", "read")
        reader, strangers = await guest(bench, "reader"), [await guest(bench), await guest(bench, "outsider")]
        test = re.search(rf"{run}/tests/\w+", (await reader.get(run)).body)[0]
        paths = [HOME, *(f"{HOME}/{each}" for each in ("runners", "disabled", "disabled.csv"))]
        paths += [run, test, f"{run}/junit.xml", f"{run}/results.json"]

        async def assert_alike(stranger, path, status):
            real, unknown = await stranger.get(path), await stranger.get(path.replace("kernels", "nothing"))
            assert (real.status, real.headers) == (status, unknown.headers)
            assert real.body == unknown.body.replace("acme/nothing", "acme/kernels")

        for path in paths:
            seen = await reader.get(path)
            assert (seen.status, seen.headers["Cache-Control"]) == (200, "no-store")
            assert seen.headers["Content-Security-Policy"].startswith("default-src 'none';")
            for stranger in strangers:
                await assert_alike(stranger, path, 404)
        assert "acme/kernels" in (await reader.get("/")).text
        assert ["acme" in (await each.get("/")).body for each in strangers] == [False, False]

        hub.faults.fail("GET", "^/repos/", count=float("inf"))
        await becomes(strangers[1], HOME, 503)
        await assert_alike(strangers[1], HOME, 503)
        await assert_alike(strangers[0], HOME, 404)
        assert (await strangers[1].get("/")).status == 200
        hub.faults.clear()

        hub.add_collaborator(bench.project.repo, bench.project.account("reader"), "none")
        await becomes(reader, run, 404)


async def test_a_repository_that_goes_private_without_an_event_is_hidden(bench):
    run, visitor = await run_path(bench, await bench.pull()), await guest(bench)
    assert (await visitor.get(run.replace("acme", "ACME") + "/")).status == 200
    assert "acme/kernels" in (await visitor.get("/")).text

    bench.project.repo.private = True

    await becomes(visitor, run, 404)
    assert "acme" not in (await visitor.get("/")).body
    assert (await (await guest(bench, "maintainer")).get(run)).status == 200


async def test_runners_need_write_access_and_nothing_of_another_repository_shows(bench):
    other = await create_project(bench.hub, FILES, name="acme/secret", private=True, app=bench.project.app)
    await served(bench, other)
    wire = await bench.wire(CPU, "acme/kernels", "acme/secret")
    await bench.wire(CPU.model_copy(update={"name": "Secret CPU"}), "acme/secret")
    wire.device = CPU.model_copy(update={"driver_version": "3.1"})
    await wire.hello()
    await other.maintainer.push("work", bench.edit())
    await other.maintainer.open_pull("work", "Secret")
    await wire.lease()
    maintainer, path = await guest(bench, "maintainer"), f"{HOME}/runners"

    for stranger in (await guest(bench), await guest(bench, "outsider")):
        refused = await stranger.get(path)
        assert (refused.status, "runner1" in refused.body) == (403, False)
    page = await maintainer.get(path)
    assert "runner1 sandboxed Test CPU id cpu cpu pocl pocl 3.1 changed from 3.0" in page.text
    assert "secret" not in page.body.lower()
    assert "/runs/" not in page.body
    theirs = await maintainer.get("/repos/acme/secret/runners")
    assert "#1: unit on cpu" in theirs.text
    run = re.search(r"/repos/acme/secret(/runs/\d+)", theirs.body)
    assert (await maintainer.get(run[0])).status == 200
    for below in ("", "/junit.xml", "/results.json"):
        assert (await maintainer.get(HOME + run[1] + below)).status == 404
    assert "0 jobs running" in (await maintainer.get(HOME)).text
    await wire.hello("the fan stopped")
    assert "sick the fan stopped" in (await maintainer.get(path)).text


async def test_sign_in_checks_its_state_returns_only_to_own_pages_and_keeps_the_token_unreadable(bench):
    visitor, other = await guest(bench), await guest(bench)
    callback = await visitor.leave_for_github("maintainer", f"{HOME}/runners?a=b")
    assert (await other.get(callback)).status == 400
    for wrong in (callback + "x", callback + "é", callback.replace("code=", "code=0"), "/auth/callback"):
        assert (await visitor.get(wrong)).status == 400

    assert (await visitor.get(callback, allow_redirects=False)).headers["Location"] == f"{HOME}/runners?a=b"

    (cookie,) = visitor.session.cookie_jar
    assert (cookie["httponly"], cookie["samesite"], "ghu_" in cookie.value) == (True, "Lax", False)
    for forged, status in ((cookie.value, 200), (cookie.value[:-9], 403), ("x", 403)):
        assert (await other.get(f"{HOME}/runners", cookies={cookie.key: forged})).status == status
    assert "Sign in" in (await visitor.get("/auth/sign-out", "POST")).text
    for back in ("//127.0.0.1:1", "http://127.0.0.1:1/repos/", "/\\127.0.0.1", "/repos/a\r\nX: y"):
        returned = await visitor.get(
            await visitor.leave_for_github("maintainer", back), allow_redirects=False
        )
        assert returned.headers["Location"] == "/"


async def test_replicas_share_a_secure_cookie_until_it_expires(project, tmp_path, monkeypatch):
    settings = bot_settings(project, tmp_path, public_url="https://127.0.0.1")
    response, visitor = web.Response(), Visitor(login="maintainer", token="ghu_1")
    Jar(settings).put(response, visitor)
    (cookie,) = response.cookies.values()
    sent = f"{cookie.key}={cookie.value}; __Host-{Attempt.name}={cookie.value}"
    request = make_mocked_request("GET", "/", {"Cookie": sent})

    assert (cookie.key, cookie["secure"]) == ("__Host-kernelgate_session", True)
    assert Jar(settings).read(request, Visitor) == visitor
    assert Jar(settings).read(request, Attempt) is None
    monkeypatch.setattr(Visitor, "seconds", -1)
    assert Jar(settings).read(request, Visitor) is None

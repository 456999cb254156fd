import json
import time
from urllib.parse import parse_qs

import jwt
import pytest
from yarl import URL

from kernelgate_demo.localhub.access import new_key
from tests.demo.localhub.conftest import Client, as_app, as_installation
from tests.support.hub import create_project


async def test_a_jwt_must_be_the_apps_own_and_short_lived(project):
    now = int(time.time())
    assert (await as_app(project)("GET /app")).json["slug"] == "kernelgate"
    await as_app(project, iss=project.app.client_id)("GET /app")
    for claims in ({"exp": now + 900}, {"exp": now - 1}, {"iat": now + 300}, {"iss": "1"}):
        await as_app(project, **claims)("GET /app", status=401)
    other = jwt.encode({"iss": str(project.app.id), "iat": now, "exp": now + 60}, new_key(), "RS256")
    await Client(project.hub, other)("GET /app", status=401)
    await as_app(project)("GET ~/pulls", status=401)
    await (await as_installation(project))("GET /app", status=401)


async def test_tokens_are_narrowed_and_expire(hub, project, bot, inbox):
    await create_project(hub, name="acme/secret", private=True, app=project.app)
    assert await inbox.names() == ["installation_repositories.added"]
    assert bot.token.startswith("ghs_")
    assert len(bot.token) > 500
    assert (await bot("GET /installation/repositories")).json["total_count"] == 2
    await bot("GET /repos/acme/secret/issues")

    narrow = await as_installation(
        project, repository_ids=[project.repo.id], permissions={"contents": "read"}
    )
    await narrow("GET /repos/acme/secret", status=404)
    await narrow("POST ~/issues", {"title": "No"}, status=403)
    code_only = await as_installation(project, permissions={"contents": "read"})
    await code_only("GET /repos/acme/secret/issues", status=403)
    create = f"POST /app/installations/{project.installation.id}/access_tokens"
    await as_app(project)(create, {"permissions": {"contents": "write"}}, status=422)
    await as_app(project)(create, {"repository_ids": [1]}, status=422)

    hub.expire_tokens()
    await bot("GET ~", status=401)
    await project.maintainer.request("GET")


async def test_a_suspended_or_removed_app_is_shut_out(hub, project, bot, inbox):
    app, own = as_app(project), f"/app/installations/{project.installation.id}"
    hub.suspend(project.installation)
    await project.maintainer.open_issue("Unheard")
    await bot("GET ~", status=403)
    await app(f"POST {own}/access_tokens", status=403)
    assert (await app(f"GET {own}")).json["suspended_at"]
    hub.unsuspend(project.installation)
    assert [it["suspended_at"] for it in (await app("GET /app/installations")).json] == [None]
    await bot("GET ~")
    hub.uninstall(project.installation)
    await bot("GET ~", status=401)
    await app(f"POST {own}/access_tokens", status=404)
    assert await inbox.names() == ["installation.suspend", "installation.unsuspend", "installation.deleted"]


MANIFEST = {
    "name": "Kernel Gate",
    "url": "http://127.0.0.1:9",
    "redirect_url": "http://127.0.0.1:9/done",
    "hook_attributes": {"url": "http://127.0.0.1:9/webhook"},
    "default_permissions": {"contents": "read"},
    "default_events": ["push"],
}


@pytest.mark.parametrize(("prefix", "owner"), [("", "app-owner"), ("/organizations/acme", "acme")])
async def test_a_manifest_becomes_an_app_once(hub, prefix, owner):
    url, form = f"{hub.url}{prefix}/settings/apps/new?state=abc", {"manifest": json.dumps(MANIFEST)}
    async with hub.session.post(url, data=form) as page:
        assert "Create GitHub App" in await page.text()
    async with hub.session.post(url, data={**form, "confirm": "yes"}, allow_redirects=False) as reply:
        back = URL(reply.headers["Location"])
    assert (back.path, back.query["state"]) == ("/done", "abc")

    convert = f"POST /app-manifests/{back.query['code']}/conversions"
    app = (await Client(hub)(convert)).json
    await Client(hub)(convert, status=404)
    assert (app["slug"], app["owner"]["login"]) == ("kernel-gate", owner)
    claims = {"iss": str(app["id"]), "iat": int(time.time()), "exp": int(time.time()) + 300}
    client = Client(hub, jwt.encode(claims, app["pem"], "RS256"))
    assert (await client("GET /app/hook/config")).json["url"] == MANIFEST["hook_attributes"]["url"]
    await client("PATCH /app/hook/config", {"secret": "changed"})
    assert hub.state.apps[0].webhook_secret == "changed"


@pytest.mark.parametrize(
    "change",
    [{"url": None}, {"default_events": ["issues"]}, {"default_events": ["installation"]}, {"name": "x" * 35}],
)
async def test_a_manifest_that_github_would_refuse_is_refused(hub, change):
    async with hub.session.post(
        f"{hub.url}/settings/apps/new", data={"manifest": json.dumps(MANIFEST | change)}
    ) as reply:
        assert reply.status == 422


async def test_a_signed_in_user_sees_what_both_they_and_the_app_may(hub, project):
    await create_project(hub, name="acme/secret", private=True, app=project.app)
    hub.add_collaborator(await hub.create_repo("acme/no-app", private=True), project.account("maintainer"))
    app = project.app
    app.callback_urls = ["http://127.0.0.1:9/back"]
    authorize = f"{hub.url}/login/oauth/authorize?client_id={app.client_id}&state=s"

    async def exchange(code, secret=app.client_secret):
        form = {"client_id": app.client_id, "client_secret": secret, "code": code}
        async with hub.session.post(f"{hub.url}/login/oauth/access_token", data=form) as reply:
            return {key: value for key, [value] in parse_qs(await reply.text()).items()}

    async with hub.session.get(authorize) as page:
        assert 'value="outsider"' in await page.text()
    async with hub.session.get(f"{authorize}&redirect_uri=http://127.0.0.1:9/other") as page:
        assert page.status == 400
    for login, status in (("maintainer", 200), ("outsider", 404)):
        async with hub.session.post(authorize, data={"login": login}, allow_redirects=False) as reply:
            code = URL(reply.headers["Location"]).query["code"]
        assert await exchange(code, "wrong") == {"error": "incorrect_client_credentials"}
        user = Client(hub, (await exchange(code))["access_token"])
        assert await exchange(code) == {"error": "bad_verification_code"}
        assert (await user("GET /user")).json["login"] == login
        await user("GET /repos/acme/secret", status=status)
        await user("GET /repos/acme/no-app", status=404)

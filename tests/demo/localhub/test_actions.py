import jwt

from tests.demo.localhub.conftest import Client, as_installation
from tests.support.hub import create_project

WORKFLOW = ".github/workflows/gpu.yml"


async def test_a_dispatched_run_proves_itself_until_it_is_cancelled(hub):
    project = await create_project(
        hub, {WORKFLOW: "on: workflow_dispatch\n"}, permissions={"actions": "write"}
    )
    bot, dispatch = await as_installation(project), "POST ~/actions/workflows/gpu.yml/dispatches"
    await bot("POST ~/actions/workflows/other.yml/dispatches", {"ref": "main"}, status=404)
    await bot(dispatch, {"ref": project.repo.git.branch("main")}, status=422)
    await bot(dispatch, {"ref": "main"}, status=204)
    details = (await bot(dispatch, {"ref": "main", "inputs": {"job": "7"}, "return_run_details": True})).json
    first, run = await hub.dispatched(), await hub.dispatched()
    assert (run.id, run.inputs) == (details["workflow_run_id"], {"job": "7"})
    run.start()
    assert (await bot(f"GET {details['run_url']}")).json["status"] == "in_progress"

    ask = f"GET {run.env['ACTIONS_ID_TOKEN_REQUEST_URL']}&audience=bot"
    step = Client(hub, run.env["ACTIONS_ID_TOKEN_REQUEST_TOKEN"])
    token = (await step(ask)).json["value"]
    discovery = (await Client(hub)(f"GET {hub.url}/_services/token/.well-known/openid-configuration")).json
    keys = jwt.PyJWKSet.from_dict((await Client(hub)(f"GET {discovery['jwks_uri']}")).json)
    key = keys[jwt.get_unverified_header(token)["kid"]]
    claims = jwt.decode(token, key, ["RS256"], audience="bot", issuer=discovery["issuer"])
    assert claims["workflow_ref"] == f"acme/kernels/{WORKFLOW}@refs/heads/main"
    assert (claims["run_id"], claims["repository_id"]) == (str(run.id), str(project.repo.id))
    await Client(hub, first.env["ACTIONS_ID_TOKEN_REQUEST_TOKEN"])(ask, status=401)

    await bot(f"POST {details['run_url']}/cancel", status=202)
    await bot(f"POST {details['run_url']}/cancel", status=409)
    assert run.conclusion == "cancelled"
    await step(ask, status=401)

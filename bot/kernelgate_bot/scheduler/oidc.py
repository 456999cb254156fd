"""POST /api/v1/actions/token: a workflow run proves itself with its OIDC token, and gets one for its job."""

from functools import partial

import aiohttp
import jwt
from aiohttp import web
from async_lru import alru_cache
from pydantic import ValidationError

from kernelgate.model.jobs import JobState
from kernelgate.model.protocol import ActionsClaim, ActionsGrant
from kernelgate.model.record import Record
from kernelgate_bot.errors import Outage
from kernelgate_bot.scheduler.api import answer, bearer, read_body, refusal
from kernelgate_bot.services import Services
from kernelgate_bot.settings import Settings
from kernelgate_bot.store import dispatches, jobs, repositories, runners
from kernelgate_bot.store.dispatches import Dispatch
from kernelgate_bot.store.rows import Repo

_KEY_SECONDS = 60
_CLOCK_SKEW_SECONDS = 60
_unauthorized = partial(refusal, web.HTTPUnauthorized)


class Claims(Record):
    repository_id: int
    workflow_ref: str
    ref: str
    event_name: str
    run_id: int


def issuer(settings: Settings) -> str:
    if settings.github_api.endswith("/api/v3"):
        return f"{settings.github_url}/_services/token"
    return settings.github_url.replace("://github.com", "://githubusercontent.com").replace(
        "://", "://token.actions."
    )


def mismatch(claims: Claims, repo: Repo, file: str, dispatch: Dispatch) -> str | None:
    """Return the name of the first claim that differs from the dispatched run's."""
    branch = f"refs/heads/{repo.default_branch}"
    expected = Claims(
        repository_id=repo.id,
        workflow_ref=f"{repo.full_name}/.github/workflows/{file}@{branch}",
        ref=branch,
        event_name="workflow_dispatch",
        run_id=dispatch.workflow_run_id or claims.run_id,
    )
    return next((name for name, value in expected if getattr(claims, name) != value), None)


class Exchange:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._issuer = issuer(services.settings)
        self._key_set = alru_cache(ttl=_KEY_SECONDS)(self._fetch_keys)

    async def grant(self, request: web.Request) -> web.Response:
        claims = await self._verify(bearer(request))
        wanted = await read_body(request, ActionsClaim)
        async with self._services.database.write() as tx:
            dispatch = await dispatches.open_for(tx, wanted.job)
            job = dispatch and await jobs.get(tx, wanted.job)
            repo = job and await repositories.get(tx, job.repository_id)
            if not (dispatch and job and repo and job.rule.workflow and job.state is JobState.QUEUED):
                raise _unauthorized(f"job {wanted.job} is not waiting for a workflow run")
            if claim := mismatch(claims, repo, job.rule.workflow.file, dispatch):
                raise _unauthorized(f"the OIDC token's {claim} is not that of this job's run")
            await runners.dismiss(tx, job.id)
            runner_id, token = await runners.create(tx, f"actions-run-{claims.run_id}", job_id=job.id)
            await dispatches.change(
                tx, dispatch, sent=True, workflow_run_id=claims.run_id, runner_id=runner_id
            )
        return answer(ActionsGrant(token=token))

    async def _verify(self, token: str) -> Claims:
        audience = self._services.settings.public_url
        if audience is None:
            raise _unauthorized("the bot needs KERNELGATE_PUBLIC_URL to check OIDC tokens")
        try:
            key_id = jwt.get_unverified_header(token)["kid"]
            claims = jwt.decode(
                token,
                (await self._key_set())[key_id],
                algorithms=["RS256"],
                issuer=self._issuer,
                audience=audience,
                leeway=_CLOCK_SKEW_SECONDS,
                options={"require": ["exp"]},
            )
            return Claims.model_validate(claims)
        except (jwt.PyJWTError, KeyError, ValidationError) as error:
            raise _unauthorized(f"not a valid Actions OIDC token for {audience}: {error}") from None

    async def _fetch_keys(self) -> jwt.PyJWKSet:
        get = partial(self._services.session.get, raise_for_status=True)
        try:
            async with get(f"{self._issuer}/.well-known/openid-configuration") as found:
                address = (await found.json())["jwks_uri"]
            async with get(address) as listed:
                return jwt.PyJWKSet.from_dict(await listed.json())
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Outage(f"cannot read the keys of {self._issuer}: {error}") from error

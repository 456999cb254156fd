"""POST /api/v1/actions/token: a workflow run proves itself with its OIDC token, and gets one for its job."""

import aiohttp
import jwt
from aiohttp import web
from cachetools import TTLCache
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
    """The first claim that is not the dispatched run's."""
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
        self._keys: TTLCache[None, jwt.PyJWKSet] = TTLCache(1, ttl=_KEY_SECONDS)

    async def grant(self, request: web.Request) -> web.Response:
        claims = await self._verify(bearer(request))
        wanted = await read_body(request, ActionsClaim)
        async with self._services.database.write() as tx:
            dispatch = await dispatches.open_for(tx, wanted.job)
            job = dispatch and await jobs.get(tx, wanted.job)
            repo = job and await repositories.get(tx, job.repository_id)
            if not (dispatch and job and repo and job.rule.workflow and job.state is JobState.QUEUED):
                raise refusal(web.HTTPUnauthorized, f"job {wanted.job} is not waiting for a workflow run")
            if claim := mismatch(claims, repo, job.rule.workflow.file, dispatch):
                raise refusal(web.HTTPUnauthorized, f"the OIDC token's {claim} is not that of this job's run")
            await runners.dismiss(tx, job.id)
            runner_id, token = await runners.create(tx, f"actions-run-{claims.run_id}", job_id=job.id)
            await dispatches.change(
                tx, dispatch, sent=True, workflow_run_id=claims.run_id, runner_id=runner_id
            )
        return answer(ActionsGrant(token=token))

    async def _verify(self, token: str) -> Claims:
        audience = self._services.settings.public_url
        if audience is None:
            raise refusal(web.HTTPUnauthorized, "the bot needs KERNELGATE_PUBLIC_URL to check OIDC tokens")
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
            raise refusal(
                web.HTTPUnauthorized, f"not a valid Actions OIDC token for {audience}: {error}"
            ) from None

    async def _key_set(self) -> jwt.PyJWKSet:
        keys = self._keys.get(None)
        if keys is None:
            session = self._services.session
            try:
                async with session.get(
                    f"{self._issuer}/.well-known/openid-configuration", raise_for_status=True
                ) as found:
                    address = (await found.json())["jwks_uri"]
                async with session.get(address, raise_for_status=True) as listed:
                    keys = self._keys[None] = jwt.PyJWKSet.from_dict(await listed.json())
            except (aiohttp.ClientError, TimeoutError) as error:
                raise Outage(f"cannot read the keys of {self._issuer}: {error}") from error
        return keys

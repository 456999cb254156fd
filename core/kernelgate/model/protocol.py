"""The runner protocol: JSON over HTTP, from runner to bot, with `Authorization: Bearer TOKEN`.

    POST /api/v1/hello                 Hello -> Welcome
    POST /api/v1/leases                LeaseRequest -> Lease, or 204 after `wait_seconds`
    POST /api/v1/leases/{id}/updates   Update -> 204, or 410 once the lease is cancelled or expired
    POST /api/v1/leases/{id}/token     TokenRequest -> SubmoduleToken, a new one for git; 410 as above
    PUT  /api/v1/leases/{id}/files/{sha256}?kind=&name=   keeps the body in the job's scope -> 204
    GET  /api/v1/leases/{id}/files/{sha256}               -> a file of the job's scopes, or 404
    POST /api/v1/actions/token         ActionsClaim -> ActionsGrant; the bearer is an Actions OIDC token

A refusal is `{"error": TEXT}`: 401 for a bad or revoked token, 426 for another protocol version,
400 or 413 for a bad body. 503 and broken connections are worth retrying.

A runner names its capabilities, and is given only jobs that require no others.
"""

from enum import StrEnum

from pydantic import Field

from kernelgate.model.files import CacheScope, Digest, SharedBuild
from kernelgate.model.jobs import (
    BUILDS,
    DEVICES,
    ENVIRONMENTS,
    MERGE,
    OVERRIDES,
    RECORDS,
    SHARDS,
    SOURCES,
    WORKERS,
    AnySpec,
    Device,
    Hints,
)
from kernelgate.model.record import Record
from kernelgate.model.results import AnyReport

VERSION = 1
VERSION_HEADER = "Kernelgate-Protocol"
PREFIX = "/api/v1"
STOPPED_AT_LIMIT = "The job was stopped at the runner's limit"
"""Begins the problem of a job that ran out of time, which another attempt would too."""

FIRST_CAPABILITIES = ("probe", "test")
"""What a runner can do that does not say."""
CAPABILITIES = (
    *FIRST_CAPABILITIES,
    MERGE,
    DEVICES,
    ENVIRONMENTS,
    RECORDS,
    WORKERS,
    BUILDS,
    OVERRIDES,
    SHARDS,
    SOURCES,
)
"""What this release's runner can do: the kinds of job, and whatever else a job may require."""


class DeviceStatus(Record):
    device: Device
    sickness: str | None = None
    """Why the device is out of service."""


class Hello(Record):
    """All of a runner's devices. Sent at start, and again when a driver or a device's health changes."""

    devices: tuple[DeviceStatus, ...]
    sandboxed: bool
    capabilities: tuple[str, ...] = FIRST_CAPABILITIES
    builder: "LeaseRequest | None" = None
    """How the runner will ask for build jobs, if it takes any."""


class Welcome(Record):
    runner: str
    repositories: tuple[str, ...]
    gives_builds: bool = False
    """Whether the runner may ask for work for its `builder`. An older bot would take that for a device."""


class LeaseRequest(Record):
    """Asks for work for one idle, healthy device. A job that this device still holds is given up."""

    device: Device
    sandboxed: bool
    capabilities: tuple[str, ...] = FIRST_CAPABILITIES
    wait_seconds: float = Field(default=25, ge=0, le=50)


class TestMerge(Record):
    """A merge of a head and a base that exists on no remote."""

    __test__ = False

    commit: str = Field(pattern=r"^[0-9a-f]{40,64}$")
    pack: str = Field(repr=False)
    """A git pack, in base64, of the objects that neither parent has."""


class CloneToken(Record):
    token: str = Field(repr=False)


class TokenRequest(Record):
    submodule: str | None = Field(default=None, max_length=300)
    """The `owner/name` of the repository to read. Default: the job's own."""


class SubmoduleToken(CloneToken):
    granted: bool = False
    """The token reads the private repository that was asked for. Otherwise it is the job's own."""


class CloneSource(Record):
    repository: str
    clone_url: str
    token: str = Field(repr=False)
    """Reads this repository and nothing else. Log in as `x-access-token`."""
    head: str = Field(pattern=r"^[0-9a-f]{40,64}$")
    base: str | None = Field(default=None, pattern=r"^[0-9a-f]{40,64}$")
    merge: TestMerge | None = None
    """To be checked out in place of `head`."""


class Lease(Record):
    id: str
    job: int
    seconds: float
    """The lease ends this long after the last update."""
    trusted: bool
    """False for an outsider's code, approved or not."""
    source: CloneSource
    spec: AnySpec
    hints: Hints = Hints()
    match: str = "true"
    """The feature expression that the job's further devices must satisfy, if it holds several."""
    scopes: dict[str, CacheScope] = {}
    """For `head` and `base`. A side without one gets empty caches, which are not kept."""
    builds: dict[str, SharedBuild] = {}
    """For `head` and `base`. A side without one is built by the job itself."""
    earlier_build: Digest | None = None
    """The archive from which a build job may start."""


class Ending(StrEnum):
    DONE = "done"
    DEVICE_SICK = "device_sick"
    GAVE_BACK = "gave_back"
    """The runner is stopping or could not start the job; another may take it."""


class Update(Record):
    """The next piece of a job's report. An empty one is a heartbeat."""

    sequence: int = Field(ge=1)
    """Counts from 1. An update that is sent twice is stored once."""
    report: AnyReport = AnyReport()
    ending: Ending | None = None


class ActionsClaim(Record):
    """The OIDC token's audience is the bot's URL."""

    job: int


class ActionsGrant(Record):
    token: str = Field(repr=False)
    """A runner token that is good for that one job."""

"""The tables. Times are seconds since the epoch. Changing one, or its model, needs a migration."""

from typing import Any

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text

from kernelgate.config.models import Config, DeviceRule
from kernelgate.engine.branches.model import LastPass
from kernelgate.engine.plan.model import Plan
from kernelgate.engine.run import Override, PlanError, Retested
from kernelgate.model.jobs import AnySpec, Device, JobKey
from kernelgate.model.protocol import TestMerge
from kernelgate.model.results import AnyReport, Result
from kernelgate_bot.store.branch_rows import Culprit, Saving, WatchedBranch
from kernelgate_bot.store.columns import Json, Serial, Words, columns_of
from kernelgate_bot.store.rows import CellHistory, MergeGroup, Pull, PullNotes, Repo
from kernelgate_bot.store.tracking_rows import (
    Blocker,
    Count,
    News,
    Observed,
    Offer,
    Probe,
    TrackedMarker,
    Tracker,
)

metadata = MetaData()


def _keys(**types: Any) -> list[Column[Any]]:
    return [Column(name, type_, primary_key=True, autoincrement=False) for name, type_ in types.items()]


def _required(**types: Any) -> list[Column[Any]]:
    return [Column(name, type_, nullable=False) for name, type_ in types.items()]


def _optional(**types: Any) -> list[Column[Any]]:
    return [Column(name, type_) for name, type_ in types.items()]


def _numbered(name: str, *parts: Column[Any] | Index) -> Table:
    """Declare a table whose ids are never used twice, since they appear in links."""
    return Table(name, metadata, Column("id", Serial, primary_key=True), *parts, sqlite_autoincrement=True)


inbox = _numbered(
    "inbox",
    *_required(delivery=Words, event=Words, body=LargeBinary, received_at=Double, state=Text),
    *_optional(error=Words),
    Index("inbox_delivery", "delivery", unique=True),
    Index("inbox_state", "state", "id"),
)

tasks = Table(
    "tasks",
    metadata,
    *_keys(kind=Text, repository_id=BigInteger, subject=Text),
    *_required(failures=Integer, set_aside=Boolean),
    *_optional(due_at=Double, locked_by=Text, locked_until=Double, error=Words),
    Index("tasks_due", "due_at"),
    Index("tasks_locked", "locked_until"),
)

github_writes = _numbered(
    "github_writes",
    *_required(installation_id=BigInteger, at=Double),
    Index("github_writes_installation", "installation_id", "at"),
)

sessions = Table("sessions", metadata, *_keys(id=Text), *_required(expires_at=Double))

repositories = Table("repositories", metadata, *columns_of(Repo, "id"))
pulls = Table("pulls", metadata, *columns_of(Pull, "repository_id", "number"))
merge_groups = Table("merge_groups", metadata, *columns_of(MergeGroup, "repository_id", "head_sha"))

runs = _numbered(
    "runs",
    *_required(kind=Text, repository_id=BigInteger, subject=Text, head_sha=Text, base_ref=Words),
    *_required(created_at=Double, config=Json(Config), plan=Json(Plan), current=Boolean, started=Boolean),
    *_required(paused=Boolean, round=Integer, headline=Words, check_open=Boolean, claims_fix=Boolean),
    *_optional(base_sha=Text, approved_by=Words, override=Json(Override)),
    *_optional(conclusion=Text, decided_at=Double, notes=Json(PullNotes)),
    Column("obstacle", Json(PlanError), key="plan_error"),
    *_required(purpose=Text, retested=Json(tuple[Retested, ...])),
    *_optional(merge=Json(TestMerge)),
    Index("runs_subject", "repository_id", "kind", "subject"),
    Index("runs_commit", "repository_id", "head_sha"),
)

jobs = _numbered(
    "jobs",
    *_required(run_id=BigInteger, repository_id=BigInteger, state=Text, match=Words, trusted=Boolean),
    *_required(idle=Boolean, live=Boolean, queued_at=Double, turn=Double, rank=Double, not_before=Double),
    *_required(attempts=Integer, sequence=Integer, fingerprint=Text, has_logs=Boolean, by_workflow=Boolean),
    *_optional(reused_from=Text, deadline=Double, lease=Text, lease_until=Double, runner_id=BigInteger),
    *_optional(device_id=Words, device=Json(Device), started_at=Double, ended_at=Double),
    *_required(rule=Json(DeviceRule), spec=Json(AnySpec), report=Json(AnyReport)),
    *_required(commit=Text, needs=Json(tuple[JobKey, ...]), requires=Text),
    Index("jobs_run", "run_id"),
    Index("jobs_lease", "lease", unique=True),
    Index("jobs_order", "state", "rank"),
    Index("jobs_demand", "state", "repository_id", "match", "trusted", "idle", "requires", "not_before"),
    Index("jobs_holder", "runner_id", "state"),
)

report_pieces = Table(
    "report_pieces",
    metadata,
    *_keys(job_id=BigInteger, sequence=Integer),
    *_required(piece=Json(AnyReport), failures=Integer),
)

files = _numbered(
    "files",
    *_required(repository_id=BigInteger, job_id=BigInteger, scope=Words, kind=Text, name=Words),
    *_required(version=Text, digest=Text, size=BigInteger, used_at=Double),
    Index("files_scope", "repository_id", "scope", "kind"),
    Index("files_digest", "repository_id", "digest"),
    Index("files_job", "job_id"),
)

runners = _numbered(
    "runners",
    *_required(name=Words, token_hash=Text, revoked=Boolean, created_at=Double),
    *_optional(job_id=BigInteger),
    Index("runners_token", "token_hash", unique=True),
)

dispatches = _numbered(
    "dispatches",
    *_required(repository_id=BigInteger, job_id=BigInteger, job_attempts=Integer, sent=Boolean, open=Boolean),
    *_optional(workflow_run_id=BigInteger, runner_id=BigInteger),
    Index("dispatches_open", "open", "repository_id"),
    Index("dispatches_job", "job_id"),
)

grants = Table(
    "grants", metadata, *_keys(runner_id=BigInteger, full_name=Words), *_optional(repository_id=BigInteger)
)

devices = Table(
    "devices",
    metadata,
    *_keys(runner_id=BigInteger, device_id=Words),
    *_required(device=Json(Device), sandboxed=Boolean, seen_at=Double, version_since=Double),
    *_optional(previous_version=Words),
    Column("sickness", Words, key="health_error"),
    *_required(capabilities=Json(tuple[str, ...])),
)

commands = _numbered(
    "commands",
    *_required(origin=Words, kind=Text, repository_id=BigInteger, subject=Text, author=Words, name=Text),
    *_required(arguments=Words, written_at=Double, reply=Words, answered=Boolean),
    *_optional(comment_id=BigInteger, head_sha=Text, accepted=Boolean),
    Index("commands_origin", "origin", unique=True),
    Index("commands_subject", "repository_id", "kind", "subject"),
)

histories = Table(
    "histories",
    metadata,
    *_keys(repository_id=BigInteger, suite=Words, device=Words, variant=Words),
    *_required(history=Json(CellHistory)),
)

baselines = Table(
    "baselines",
    metadata,
    *_keys(repository_id=BigInteger, commit=Text, suite=Words, variant=Words, device_key=Text),
    *_required(results=Json(tuple[Result, ...]), at=Double),
)

branches = Table("branches", metadata, *columns_of(WatchedBranch, "repository_id", "name"))
last_passes = Table(
    "last_passes",
    metadata,
    *_keys(repository_id=BigInteger, branch=Words, suite=Words, device=Words, variant=Words),
    *_required(passes=Json(tuple[LastPass, ...])),
)
culprits = Table("culprits", metadata, *columns_of(Culprit, "repository_id", "key"))
savings = Table("savings", metadata, *columns_of(Saving, "repository_id", "run_id"))

trackers = Table("trackers", metadata, *columns_of(Tracker, "repository_id"))
observations = Table("observations", metadata, *columns_of(Observed, "repository_id"))
markers = Table("markers", metadata, *columns_of(TrackedMarker, "repository_id", "key"))
blockers = Table("blockers", metadata, *columns_of(Blocker, "repository_id", "key"))
Index("blockers_key", blockers.c.key)
Index("blockers_answered_by", blockers.c.answered_by)
issue_news = Table("issue_news", metadata, *columns_of(News, "key"))
probes = Table("probes", metadata, *columns_of(Probe, "repository_id", "marker_key", "place"))
offers = Table("offers", metadata, *columns_of(Offer, "repository_id", "key"))
counts = Table("disabled_counts", metadata, *columns_of(Count, "repository_id", "at", disabled=Integer))

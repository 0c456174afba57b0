"""What a job found."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from shortlist.errors import ConflictError, NotFoundError
from shortlist.jobs.ownership import reading
from shortlist.jobs.service import Service
from shortlist.ranking.plan import Plan
from shortlist.ranking.result import Result, Standing
from shortlist.schemas.jobs import JobResult
from shortlist.store import items, results, revisions, rounds
from shortlist.store.jobs import JobRow
from shortlist.store.rounds import RoundRow
from shortlist.store.states import JobStatus

_Standing = Standing[int]


@dataclass(frozen=True)
class Findings:
    """One revision's result, with the plan and rounds behind it. Items are known by position."""

    job: JobRow
    revision: int
    revisions: Sequence[int]
    """All that have a result."""
    plan: Plan
    rounds: Sequence[RoundRow]
    result: Result[int]
    """Without its ranking, which `standing` reads one place at a time: it may be very long."""
    stored_ranking: Sequence[dict[str, Any]]

    def standing(self, index: int) -> Standing[int]:
        return _Standing.model_validate(self.stored_ranking[index])


def get_result(
    service: Service, requester: int, job_id: str, revision: int | None = None
) -> JobResult:
    """The result of the latest revision of the plan, or of an earlier one."""
    with reading(service, requester, job_id) as (connection, job):
        revision = revision or job.revision
        stored = _stored(connection, job, revision)
        ids = items.ids(connection, job.id)
    return JobResult.model_validate(with_ids(stored, ids) | {"revision": revision})


def get_findings(
    service: Service, requester: int, job_id: str, revision: int | None = None
) -> Findings:
    """Like `get_result`, this refuses while the latest revision is running."""
    with reading(service, requester, job_id) as (connection, job):
        return load_findings(connection, job, revision or job.revision)


def newest_findings(service: Service, requester: int, job_id: str) -> Findings:
    with reading(service, requester, job_id) as (connection, job):
        return load_findings(connection, job)


def finished_revisions(service: Service, requester: int, job_id: str) -> Sequence[int]:
    """Those that have a result. A timed job also revises its plan between rounds."""
    with reading(service, requester, job_id) as (connection, job):
        return results.revisions_with_result(connection, job.id)


def load_findings(connection: Connection, job: JobRow, revision: int | None = None) -> Findings:
    """With no `revision`, the newest that has a result."""
    finished = results.revisions_with_result(connection, job.id)
    revision = revision or max(finished, default=job.revision)
    stored = _stored(connection, job, revision)
    result = Result[int].model_validate(stored | {"ranking": []})
    plan = Plan.model_validate(revisions.get(connection, job.id, revision).plan)
    # A job that was finished before any answer counts no rounds, but had one.
    rounds_run = rounds.of_job(connection, job.id)[: max(result.rounds, 1)]
    return Findings(job, revision, finished, plan, rounds_run, result, stored["ranking"])


def with_ids(fields: dict[str, Any], ids: Sequence[str]) -> dict[str, Any]:
    """Name the items of a result's fields, in place: its ranking may be very long."""
    for name in ("top", "too_close_to_call"):
        fields[name] = [ids[position] for position in fields[name]]
    for standing in fields["ranking"]:
        standing["id"] = ids[standing["id"]]
    return fields


def _stored(connection: Connection, job: JobRow, revision: int) -> dict[str, Any]:
    if revision > job.revision:
        raise NotFoundError(f"The latest revision is {job.revision}.", field="revision")
    stored = revisions.result(connection, job.id, revision)
    if stored is None and revision < job.revision:
        raise NotFoundError(
            f"Revision {revision} was replaced before it had a result; leave out `revision`.",
            field="revision",
        )
    if stored is None and job.status == JobStatus.CANCELLED:
        raise ConflictError("This job was cancelled with no result; its answers remain.")
    if stored is None:
        raise ConflictError(f"This job is {job.status}, in round {job.round}; ask when done.")
    return stored

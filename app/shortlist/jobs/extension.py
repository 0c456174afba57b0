"""Spending more on a finished job."""

from dataclasses import replace

from shortlist.errors import ConflictError, LimitError
from shortlist.jobs import opening, planning
from shortlist.jobs.history import load_history
from shortlist.jobs.ownership import changing, reading
from shortlist.jobs.service import Service
from shortlist.jobs.views import show_job
from shortlist.ranking import engine
from shortlist.ranking.history import Batch
from shortlist.schemas.jobs import ExtendRequest, Job
from shortlist.store import jobs, revisions, rounds
from shortlist.store.jobs import JobRow
from shortlist.store.states import JobStatus


def extend(service: Service, requester: int, job_id: str, request: ExtendRequest) -> Job:
    """Make a new revision of the plan, and set the job running again."""
    with reading(service, requester, job_id) as (connection, job):
        _check_extendable(job, request.revision)
        pricing = planning.show_revision(
            revisions.get(connection, job.id, job.revision)
        ).quote.pricing
        last = rounds.get(connection, job.id, job.round)
    room = service.config.max_tasks - (last.task_numbers.stop - 1)
    if request.budget > room:
        raise LimitError(
            f"A job may ask {service.config.max_tasks:,} tasks in all; add at most {room:,}.",
            field="budget",
        )
    history = load_history(service, job)
    history = replace(history, plan=engine.extend_plan(history, request.budget, request.rounds))
    batch = engine.step(history).following
    if not isinstance(batch, Batch):
        raise ConflictError("More answers cannot change this result, so nothing was added.")
    drawn = opening.pack(history, batch, last.task_numbers.stop)
    revision = planning.revision_of(history.plan, pricing, "extended")
    with changing(service, requester, job_id) as (connection, current):
        _check_extendable(current, job.revision)
        revisions.add(connection, job.id, job.revision + 1, revision, service.clock())
        job = jobs.change(
            connection,
            job.id,
            status=JobStatus.RUNNING,
            finished_at=None,
            revision=job.revision + 1,
            round=drawn.number,
        )
        opening.begin(service, connection, job, drawn)
        shown = show_job(service, connection, job)
    service.work_is_due.set()
    return shown


def _check_extendable(job: JobRow, revision: int | None) -> None:
    if job.status != JobStatus.DONE:
        raise ConflictError(f"This job is {job.status}; only a job that is done can be extended.")
    if revision not in (None, job.revision):
        raise ConflictError(f"This job is now at revision {job.revision}.", field="revision")

"""A requester's orders to a job. Repeating one changes nothing more."""

from sqlalchemy import Connection

from shortlist.errors import ConflictError
from shortlist.jobs import closing
from shortlist.jobs.identifiers import new_join_code
from shortlist.jobs.ownership import changing
from shortlist.jobs.service import Service
from shortlist.jobs.views import show_job
from shortlist.schemas.jobs import Job
from shortlist.store import jobs, rounds
from shortlist.store.jobs import JobRow
from shortlist.store.states import JobStatus, RoundStatus


def pause(service: Service, requester: int, job_id: str) -> Job:
    """Hand out no more tasks. Those already leased can still be answered."""
    return _set_status(service, requester, job_id, JobStatus.PAUSED)


def resume(service: Service, requester: int, job_id: str) -> Job:
    return _set_status(service, requester, job_id, JobStatus.RUNNING)


def cancel(service: Service, requester: int, job_id: str) -> Job:
    """End the job for good, with no result. Its answers can still be exported."""
    with changing(service, requester, job_id) as (connection, job):
        if job.status != JobStatus.CANCELLED:
            _refuse_finished(job)
            job = _cancel(service, connection, job)
        return show_job(service, connection, job)


def delete(service: Service, requester: int, job_id: str) -> None:
    """Hide the job at once. The sweeper removes its rows, a few at a time."""
    with changing(service, requester, job_id) as (connection, job):
        if not job.is_finished:
            _cancel(service, connection, job)
        jobs.change(connection, job.id, deleted_at=service.clock(), idempotency_key=None)
    service.work_is_due.set()


def replace_join_code(service: Service, requester: int, job_id: str) -> Job:
    """The old code admits nobody new. Workers who joined with it carry on."""
    with changing(service, requester, job_id) as (connection, job):
        job = jobs.change(connection, job.id, join_code=new_join_code())
        return show_job(service, connection, job)


def close_round(service: Service, requester: int, job_id: str, number: int) -> Job:
    """Close a round with the answers that it has."""
    with changing(service, requester, job_id) as (connection, job):
        named = rounds.get(connection, job.id, number) if number <= job.round else None
        if named is None or named.status == RoundStatus.OPENING:
            raise ConflictError(f"Round {number} has not opened yet.", field="round")
        if named.status == RoundStatus.OPEN:
            closing.stop(service, connection, named, closed_by="requester")
        shown = show_job(service, connection, job)
    service.work_is_due.set()
    return shown


def _set_status(service: Service, requester: int, job_id: str, status: JobStatus) -> Job:
    with changing(service, requester, job_id) as (connection, job):
        _refuse_finished(job)
        return show_job(service, connection, jobs.change(connection, job.id, status=status))


def _cancel(service: Service, connection: Connection, job: JobRow) -> JobRow:
    rounds.drop_chunks(connection, job.id)
    current = rounds.get(connection, job.id, job.round)
    closing.stop(service, connection, current, "requester", RoundStatus.CLOSED)
    return jobs.change(connection, job.id, status=JobStatus.CANCELLED, finished_at=service.clock())


def _refuse_finished(job: JobRow) -> None:
    if job.is_finished:
        raise ConflictError(f"This job is {job.status}; only a running or paused job can change.")

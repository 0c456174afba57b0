"""Who is working on a job, and why it is not moving if it is not."""

import math
from collections.abc import Sequence

from sqlalchemy import Connection

from shortlist.jobs import events
from shortlist.jobs.service import Service
from shortlist.schemas.jobs import Stall
from shortlist.schemas.rules import WorkRules
from shortlist.store import jobs, rounds, tasks, workers
from shortlist.store.database import lock_job
from shortlist.store.jobs import JobRow
from shortlist.store.rounds import RoundRow
from shortlist.store.states import Crowd, JobStatus, RoundStatus, Stage

ACTIVE_SECONDS = 60.0
"""A worker is active for this long after their last call. A live lease has its own expiry."""

_ADVICE = {
    "repeats": "Every active worker has already judged or skipped the pairs that are left, or "
    "owns one of their items. Bring in new workers, or close the round.",
    "quota": "Every recent worker has done their share or left. Bring in new workers, or close "
    "the round.",
    "max_workers": "Nobody is working, and the job has all the workers that it allows. Invite "
    "more by personal link, or close the round.",
    "no_workers": "Nobody has asked for work in the last minute. Share the link.",
    "stragglers": "The round's last tasks are held by workers who have gone quiet. They return "
    "when their leases expire; to stop waiting, close the round.",
}


def active_workers(connection: Connection, job: JobRow, now: float) -> Sequence[workers.Presence]:
    """Those who are around, and may take more tasks."""
    rules = WorkRules.model_validate(job.rules)
    return [
        worker
        for worker in workers.seen_since(connection, job.id, now - ACTIVE_SECONDS)
        if not Stage(worker.stage).is_over
        and (worker.crowd == Crowd.MODELS or worker.answered < (rules.quota or math.inf))
    ]


def stall(connection: Connection, job: JobRow, current: RoundRow, now: float) -> Stall | None:
    if job.status != JobStatus.RUNNING or current.status != RoundStatus.OPEN or job.is_rehearsal:
        return None
    reason = _reason(connection, job, current, now)
    return Stall(reason=reason, detail=_ADVICE[reason]) if reason else None


def announce_stalls(service: Service) -> None:
    """Emit one event each time that a job stalls, or stalls for a new reason."""
    with service.database.read() as connection:
        changed = [job.id for job in jobs.running(connection) if _news(service, connection, job)[0]]
    for job_id in changed:
        with service.database.write() as connection:
            lock_job(connection, job_id)
            if job := jobs.get(connection, job_id):
                is_new, found = _news(service, connection, job)
                jobs.change(connection, job_id, stall=found and found.reason)
                if is_new and found:
                    details = {"round": job.round, **found.model_dump()}
                    events.emit(connection, job, "job.stalled", details, service.clock())


def _news(service: Service, connection: Connection, job: JobRow) -> tuple[bool, Stall | None]:
    found = stall(connection, job, rounds.get(connection, job.id, job.round), service.clock())
    return (found.reason if found else None) != job.stall, found


def _reason(connection: Connection, job: JobRow, current: RoundRow, now: float) -> str | None:
    rules = WorkRules.model_validate(job.rules)
    queue = tasks.Queue(connection, job.id, job.round, now)
    has_free_tasks = queue.count_available(at_most=1) > 0
    # Leases that were given within the last minute expire after this.
    lately = max(now, now + rules.lease_seconds - ACTIVE_SECONDS)
    if queue._replace(now=lately).has_live_leases() or queue.is_empty():
        return None
    if not has_free_tasks:
        return "stragglers"
    if active := active_workers(connection, job, now):
        return "repeats" if all(each.exhausted_round == job.round for each in active) else None
    is_quiet = now - (current.opened_at or now) >= ACTIVE_SECONDS
    if not is_quiet and not workers.seen_since(connection, job.id, now - ACTIVE_SECONDS):
        return None
    if rules.max_workers and workers.count_people(connection, job.id) >= rules.max_workers:
        return "max_workers"
    return "quota" if workers.seen_since(connection, job.id, now - ACTIVE_SECONDS) else "no_workers"

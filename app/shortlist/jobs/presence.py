"""Who is working on a job, and why it is not moving if it is not."""

from collections.abc import Sequence

from sqlalchemy import Connection

from shortlist.schemas.jobs import Stall, WorkRules
from shortlist.store import tasks, workers
from shortlist.store.jobs import JobRow
from shortlist.store.rounds import RoundRow
from shortlist.store.states import JobStatus, RoundStatus

ACTIVE_SECONDS = 60.0
"""A worker is active for this long after their last call. A live lease has its own expiry."""


def active_workers(connection: Connection, job: JobRow, now: float) -> Sequence[workers.Presence]:
    """Those who are around, and have not used up their quota."""
    quota = WorkRules.model_validate(job.rules).quota
    seen = workers.seen_since(connection, job.id, now - ACTIVE_SECONDS)
    return [worker for worker in seen if quota is None or worker.answered < quota]


def stall(connection: Connection, job: JobRow, current: RoundRow, now: float) -> Stall | None:
    if job.status != JobStatus.RUNNING or current.status != RoundStatus.OPEN:
        return None
    queue = tasks.Queue(connection, job.id, job.round, now)
    if queue.has_live_leases() or queue.is_empty():
        return None
    if active := active_workers(connection, job, now):
        if all(worker.exhausted_round == job.round for worker in active):
            return Stall(
                reason="repeats",
                detail="Every active worker has already judged or skipped the pairs that are "
                "left. Bring in new workers, or close the round.",
            )
    elif workers.seen_since(connection, job.id, now - ACTIVE_SECONDS):
        return Stall(
            reason="quota",
            detail="Every active worker has reached the quota. Bring in new workers, or close "
            "the round.",
        )
    elif now - (current.opened_at or now) >= ACTIVE_SECONDS:
        return Stall(
            reason="no_workers",
            detail="Nobody has asked for work in the last minute. Share the join code.",
        )
    return None

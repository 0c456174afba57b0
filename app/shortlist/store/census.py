"""Counts across all requesters. None reads tasks or answers, so all are cheap."""

from typing import NamedTuple

from sqlalchemy import Connection, func, select

from shortlist.store.states import JobStatus, RoundStatus
from shortlist.store.tables.base import inline
from shortlist.store.tables.jobs import jobs, rounds
from shortlist.store.tables.webhooks import deliveries


class Census(NamedTuple):
    jobs: dict[str, int]
    rounds: dict[str, int]
    """Those not yet closed."""
    closing_seconds: float
    deliveries: int


def take_census(connection: Connection, now: float) -> Census:
    kept = jobs.c.deleted_at.is_(None)
    of_jobs = select(jobs.c.status, func.count()).where(kept).group_by(jobs.c.status)
    of_rounds = (
        select(rounds.c.status, func.count(), func.min(rounds.c.closed_at))
        .join(jobs)
        .where(kept, rounds.c.status != inline(RoundStatus.CLOSED))
        .group_by(rounds.c.status)
    )
    unclosed = connection.execute(of_rounds).all()
    pending = select(func.count()).where(deliveries.c.due_at.is_not(None))
    return Census(
        jobs=dict.fromkeys(JobStatus, 0) | {row[0]: row[1] for row in connection.execute(of_jobs)},
        rounds={status: 0 for status in RoundStatus if status != RoundStatus.CLOSED}
        | {status: count for status, count, _ in unclosed},
        closing_seconds=max((now - since for *_, since in unclosed if since), default=0),
        deliveries=connection.execute(pending).scalar_one(),
    )

"""Workers, each of whom belongs to one job."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, func, insert, select, update

from shortlist.store.database import share_workers_job
from shortlist.store.tables.jobs import jobs, rounds
from shortlist.store.tables.work import workers


class OnDuty(NamedTuple):
    """A worker, with what leasing and answering need to know of their job."""

    id: int
    public_id: str
    answered: int
    look_after: int
    """The search for new pairs resumes after this task; 0 starts it from the front."""
    job_id: int
    job_status: str
    task_key: int
    scale: list[float] | None
    rules: dict[str, Any]
    round: int
    round_status: str


class Presence(NamedTuple):
    id: int
    answered: int
    exhausted_round: int | None
    """The round, if any, in which the worker found only tasks that they may not have."""


class WorkerRow(NamedTuple):
    id: int
    public_id: str
    name: str | None
    joined_at: float
    seen_at: float
    answered: int


_ON_DUTY = (
    select(
        workers.c["id", "public_id", "answered", "look_after", "job_id"],
        jobs.c["status", "task_key", "scale", "rules", "round"],
        rounds.c.status,
    )
    .join_from(workers, jobs)
    .join(rounds, (rounds.c.job_id == jobs.c.id) & (rounds.c.number == jobs.c.round))
    .where(workers.c.token_hash == bindparam("token_hash"), jobs.c.deleted_at.is_(None))
)
_LOCK = _ON_DUTY.with_for_update(of=workers, key_share=True)
_CHANGE = update(workers).where(workers.c.id == bindparam("worker"))
_SEEN_SINCE = (workers.c.job_id == bindparam("job")) & (workers.c.seen_at >= bindparam("since"))
_SEEN = select(workers.c[Presence._fields]).where(_SEEN_SINCE)
_COUNT_SEEN = select(func.count()).where(_SEEN_SINCE)


def add(connection: Connection, job_id: int, now: float, **columns: object) -> None:
    connection.execute(insert(workers).values(job_id=job_id, joined_at=now, seen_at=now, **columns))


def find(connection: Connection, token_hash: str) -> OnDuty | None:
    row = connection.execute(_ON_DUTY, {"token_hash": token_hash}).one_or_none()
    return OnDuty(*row) if row else None


def lock(connection: Connection, token_hash: str) -> OnDuty | None:
    """Until commit, the worker's other requests wait and their round can't open or close."""
    share_workers_job(connection, token_hash)
    row = connection.execute(_LOCK, {"token_hash": token_hash}).one_or_none()
    return OnDuty(*row) if row else None


def change(connection: Connection, worker_id: int, **columns: object) -> None:
    connection.execute(_CHANGE, {"worker": worker_id, **columns})


def of_job(connection: Connection, job_id: int, after: int, limit: int) -> Sequence[WorkerRow]:
    statement = select(workers.c[WorkerRow._fields]).where(
        workers.c.job_id == job_id, workers.c.id > after
    )
    rows = connection.execute(statement.order_by(workers.c.id).limit(limit))
    return [WorkerRow(*row) for row in rows]


def seen_since(connection: Connection, job_id: int, since: float) -> Sequence[Presence]:
    return [Presence(*row) for row in connection.execute(_SEEN, {"job": job_id, "since": since})]


def count_seen_since(connection: Connection, job_id: int, since: float) -> int:
    return int(connection.execute(_COUNT_SEEN, {"job": job_id, "since": since}).scalar_one())

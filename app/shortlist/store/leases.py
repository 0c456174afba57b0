"""Leases: the record of which worker was given which task, and until when."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Double, bindparam, delete, insert, select, update

from shortlist.store.prepared import Prepared, among
from shortlist.store.states import LeaseEnd
from shortlist.store.tables.work import leases, tasks


class Held(NamedTuple):
    """A lease that has not been marked as ended, beside the present state of its task."""

    id: int
    task: int
    expires_at: float
    shared: bool
    round: int
    purpose: str
    pair: int
    state: str
    holder_id: int | None


class Granted(NamedTuple):
    id: int
    task: int
    ended_at: float | None


_OWN = leases.c.worker_id == bindparam("worker")

_HELD = Prepared(
    select(
        *leases.c["id", "task", "expires_at", "shared"],
        *tasks.c["round", "purpose", "pair", "state", "holder_id"],
    )
    .join_from(
        leases, tasks, (tasks.c.job_id == leases.c.job_id) & (tasks.c.number == leases.c.task)
    )
    .where(_OWN, leases.c.ended_at.is_(None))
)
_GRANTED = Prepared(
    select(*leases.c[Granted._fields]).where(
        leases.c.job_id == bindparam("job"), among(leases.c.task, "numbers"), _OWN
    )
)
_RECORD = Prepared(
    insert(leases).from_select(
        ["job_id", "task", "worker_id", "expires_at", "leased_at"],
        select(
            *tasks.c["job_id", "number", "holder_id", "available_at"],
            bindparam("now", type_=Double),
        )
        .where(tasks.c.job_id == bindparam("job"), among(tasks.c.number, "numbers"))
        .order_by(tasks.c.number),
    )
)
_END = Prepared(update(leases).where(among(leases.c.id, "ids")))


def record(connection: Connection, job_id: int, numbers: list[int], now: float) -> None:
    """Write a lease for the holder of each of these tasks, which were just claimed."""
    if numbers:
        _RECORD.run(connection, {"job": job_id, "numbers": numbers, "now": now})


def share(
    connection: Connection, job_id: int, numbers: list[int], worker: int, now: float, until: float
) -> None:
    """Write leases on tasks that other workers may hold as well."""
    lease = {"job_id": job_id, "worker_id": worker, "leased_at": now, "expires_at": until}
    connection.execute(insert(leases), [lease | {"task": task, "shared": True} for task in numbers])


def erase(connection: Connection, job_id: int, worker: int) -> None:
    connection.execute(delete(leases).where(leases.c.job_id == job_id, _OWN), {"worker": worker})


def held(connection: Connection, worker: int) -> list[Held]:
    """Oldest first."""
    return sorted(Held(*row) for row in _HELD.run(connection, {"worker": worker}))


def granted(connection: Connection, job_id: int, numbers: list[int], worker: int) -> list[Granted]:
    """Every lease that the worker ever had on these tasks."""
    rows = _GRANTED.run(connection, {"job": job_id, "numbers": numbers, "worker": worker})
    return [Granted(*row) for row in rows]


def end(connection: Connection, ids: Sequence[int], how: LeaseEnd, now: float) -> None:
    if ids:
        _END.run(connection, {"ids": ids, "ended_by": how, "ended_at": now})

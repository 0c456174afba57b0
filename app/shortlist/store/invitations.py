"""Personal join codes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from shortlist.store.tables.oversight import invitations
from shortlist.store.tables.work import workers


class InvitationRow(NamedTuple):
    id: int
    job_id: int
    join_code: str
    name: str
    own_items: list[int]
    worker_id: int | None
    worker: str | None


_INVITATIONS = select(*invitations.c[InvitationRow._fields[:-1]], workers.c.public_id).join_from(
    invitations, workers, isouter=True
)


def add(connection: Connection, job_id: int, entries: Iterable[tuple[str, str, list[int]]]) -> None:
    rows = [
        {"job_id": job_id, "join_code": code, "name": name, "own_items": own_items}
        for code, name, own_items in entries
    ]
    connection.execute(insert(invitations), rows)


def with_code(connection: Connection, join_code: str) -> InvitationRow | None:
    row = connection.execute(_INVITATIONS.where(invitations.c.join_code == join_code)).one_or_none()
    return InvitationRow._make(row) if row else None


def of_job(connection: Connection, job_id: int, after: int, limit: int) -> Sequence[InvitationRow]:
    statement = _INVITATIONS.where(invitations.c.job_id == job_id, invitations.c.id > after)
    rows = connection.execute(statement.order_by(invitations.c.id).limit(limit))
    return [InvitationRow._make(row) for row in rows]


def accept(connection: Connection, invitation_id: int, worker_id: int) -> None:
    statement = update(invitations).where(invitations.c.id == invitation_id)
    connection.execute(statement.values(worker_id=worker_id))


def remove(connection: Connection, job_id: int, join_code: str) -> bool:
    own = (invitations.c.job_id == job_id) & (invitations.c.join_code == join_code)
    return connection.execute(delete(invitations).where(own)).rowcount == 1


def remove_for(connection: Connection, worker_id: int) -> None:
    connection.execute(delete(invitations).where(invitations.c.worker_id == worker_id))

"""A job's items, and the comparisons of them that were made before it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, insert, literal, select, update

from shortlist.store.bulk import bulk_insert
from shortlist.store.database import as_json
from shortlist.store.tables.jobs import earlier_comparisons, inputs, items, outputs


def add(
    connection: Connection,
    job_id: int,
    entries: Iterable[tuple[str, Mapping[str, Any]]],
    first: int = 0,
) -> None:
    """`entries` are each item's id and content, in order."""
    rows = (
        (job_id, position, public_id, as_json(content))
        for position, (public_id, content) in enumerate(entries, first)
    )
    bulk_insert(connection, items, ("job_id", "position", "public_id", "content"), rows)


def copy(connection: Connection, from_job: int, to_job: int) -> None:
    """Give one job the items, inputs, outputs and earlier comparisons of another."""
    for table in (items, inputs, outputs, earlier_comparisons):
        columns = [column for column in table.c if column.name not in ("job_id", "withdrawn_at")]
        rows = select(literal(to_job), *columns).where(table.c.job_id == from_job)
        connection.execute(insert(table).from_select([table.c.job_id, *columns], rows))


def ids(connection: Connection, job_id: int) -> Sequence[str]:
    """Indexed by position."""
    statement = select(items.c.public_id).where(items.c.job_id == job_id, items.c.position >= 0)
    return connection.scalars(statement.order_by(items.c.position)).all()


def withdraw(connection: Connection, job_id: int, position: int, now: float) -> None:
    statement = update(items).where(items.c.job_id == job_id, items.c.position == position)
    connection.execute(statement.values(withdrawn_at=now))


def withdrawn(connection: Connection, job_id: int) -> dict[int, str]:
    """Their ids, by position."""
    statement = select(*items.c["position", "public_id"]).where(
        items.c.job_id == job_id, items.c.withdrawn_at.is_not(None)
    )
    return {row.position: row.public_id for row in connection.execute(statement)}


def add_earlier(
    connection: Connection, job_id: int, comparisons: Iterable[tuple[int, int, float]], first: int
) -> None:
    rows = ((job_id, position, *vote) for position, vote in enumerate(comparisons, first))
    bulk_insert(connection, earlier_comparisons, earlier_comparisons.c.keys(), rows)


def earlier(connection: Connection, job_id: int) -> list[tuple[int, int, float]]:
    statement = (
        select(*earlier_comparisons.c["left_item", "right_item", "value"])
        .where(earlier_comparisons.c.job_id == job_id)
        .order_by(earlier_comparisons.c.position)
    )
    return [(left, right, value) for left, right, value in connection.execute(statement)]

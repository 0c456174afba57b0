"""A job's test inputs, and each item's output for each of them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, select

from shortlist.store.bulk import bulk_insert
from shortlist.store.database import as_json
from shortlist.store.tables.jobs import inputs, outputs


def add(
    connection: Connection, job_id: int, entries: Iterable[tuple[str, Mapping[str, Any]]]
) -> None:
    rows = (
        (job_id, position, public_id, as_json(content))
        for position, (public_id, content) in enumerate(entries)
    )
    bulk_insert(connection, inputs, inputs.c.keys(), rows)


def add_outputs(
    connection: Connection, job_id: int, item: int, contents: Iterable[Mapping[str, Any]]
) -> None:
    """One item's outputs, in the order of the inputs."""
    rows = ((job_id, item, place, as_json(content)) for place, content in enumerate(contents))
    bulk_insert(connection, outputs, outputs.c.keys(), rows)


def ids(connection: Connection, job_id: int) -> Sequence[str]:
    """Indexed by position."""
    statement = select(inputs.c.public_id).where(inputs.c.job_id == job_id)
    return connection.scalars(statement.order_by(inputs.c.position)).all()


def first(connection: Connection, job_id: int, n_items: int) -> tuple[Any, Sequence[Any]]:
    """The content of the first input, and of the first items' outputs for it."""
    test = select(inputs.c.content).where(inputs.c.job_id == job_id, inputs.c.position == 0)
    shown = select(outputs.c.content).where(
        outputs.c.job_id == job_id, outputs.c.item < n_items, outputs.c.input == 0
    )
    return connection.scalar(test), connection.scalars(shown.order_by(outputs.c.item)).all()

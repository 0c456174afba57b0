"""Copying a whole database, from either kind to either kind, at whatever revision it has."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    LargeBinary,
    MetaData,
    Table,
    event,
    func,
    insert,
    inspect,
    select,
)

from shortlist.errors import ConflictError, InvalidInputError
from shortlist.store.database import Database
from shortlist.store.migrate import changing_schema, naming_faults, revision_of, upgrade
from shortlist.store.tables.base import Json

Rows = list[dict[str, Any]]

_ROWS_AT_ONCE, _BLOBS_AT_ONCE = 2000, 32


def copy_database(source: Database, target: Database) -> None:
    """One snapshot of `source`, which may be in use, into an empty `target`: all or nothing."""
    with naming_faults(source), source.read() as old:
        revision = revision_of(old)
        if revision is None:
            raise InvalidInputError(f"{source.url.database} holds no data of Shortlist's.")
        tables = _reflect(old)
        # With no write-ahead log, a SQLite copy is one file, and opens on a read-only disk.
        with changing_schema(target, wal=False) as new:
            if revision_of(new) is not None:
                raise ConflictError(
                    f"The database {target.url.database} is in use already; name an empty one."
                )
            foreign = inspect(new).get_table_names()
            upgrade(new, revision)
            for table in _reflect(new, without=foreign).sorted_tables:
                for rows in _read(source, old, tables.tables[table.name]):
                    new.execute(insert(table), rows)
                _resume_numbering(new, table)


def rows_of(
    connection: Connection, table: Table, *conditions: ColumnElement[bool]
) -> Iterator[Rows]:
    """A few at a time, in the order of their key."""
    has_blobs = any(isinstance(column.type, LargeBinary) for column in table.c)
    statement = select(table).where(*conditions).order_by(*table.primary_key)
    options = {"yield_per": _BLOBS_AT_ONCE if has_blobs else _ROWS_AT_ONCE}
    with connection.execute(statement, execution_options=options) as result:
        for rows in result.mappings().partitions():
            yield [dict(row) for row in rows]


def _read(source: Database, connection: Connection, table: Table) -> Iterator[Rows]:
    with naming_faults(source):
        yield from rows_of(connection, table)


def _reflect(connection: Connection, without: Sequence[str] = ()) -> MetaData:
    metadata = MetaData()

    @event.listens_for(metadata, "column_reflect")
    def keep_nulls(_inspector: object, _table: Table, column: dict[str, Any]) -> None:
        if isinstance(column["type"], JSON):
            column["type"] = Json

    metadata.reflect(connection, only=lambda name, _: name not in ("alembic_version", *without))
    return metadata


def _resume_numbering(connection: Connection, table: Table) -> None:
    """PostgreSQL's sequences take no notice of rows that bring their own ids."""
    if connection.dialect.name == "postgresql" and "id" in table.c:
        sequence = func.pg_get_serial_sequence(table.name, "id")
        connection.execute(select(func.setval(sequence, func.max(table.c.id))))

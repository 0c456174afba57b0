"""Uploads in chunks, and the addresses under which a job shows its media."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, exists, insert, literal, select, update

from shortlist.store.bulk import bulk_insert
from shortlist.store.tables.jobs import items, jobs
from shortlist.store.tables.media import job_media, upload_chunks, uploads

CHUNK_BYTES = 256 * 2**10
"""Stored uploads depend on it."""
_MOST_PARAMETERS = 5000


class UploadRow(NamedTuple):
    id: int
    public_id: str
    address: str
    type: str
    size: int


class Link(NamedTuple):
    """What an address leads to: an upload or a URL."""

    address: str
    upload_id: int | None
    url: str | None


class ItemRow(NamedTuple):
    position: int
    public_id: str
    content: dict[str, Any]


_UPLOADS = select(*uploads.c[UploadRow._fields])


def add_upload(connection: Connection, data: bytes, **columns: object) -> UploadRow:
    statement = insert(uploads).values(size=len(data), **columns)
    upload = UploadRow(*connection.execute(statement.returning(*_UPLOADS.selected_columns)).one())
    chunks = (
        (upload.id, number, data[start : start + CHUNK_BYTES])
        for number, start in enumerate(range(0, len(data), CHUNK_BYTES))
    )
    bulk_insert(connection, upload_chunks, upload_chunks.c.keys(), chunks)
    return upload


def upload_at(connection: Connection, address: str) -> UploadRow | None:
    row = connection.execute(_UPLOADS.where(uploads.c.address == address)).one_or_none()
    return UploadRow(*row) if row else None


def owned(
    connection: Connection, requester: int, public_ids: Collection[str], *, hold: bool
) -> dict[str, UploadRow]:
    """With `hold`, no purge can take them before the transaction ends."""
    statement = _UPLOADS.where(uploads.c.requester_id == requester)
    if hold:
        statement = statement.with_for_update(read=True, key_share=True)
    return {
        row.public_id: UploadRow(*row)
        for some in _batches(public_ids)
        for row in connection.execute(statement.where(uploads.c.public_id.in_(some)))
    }


def chunk(connection: Connection, upload_id: int, number: int) -> bytes | None:
    statement = select(upload_chunks.c.data).where(
        upload_chunks.c.upload_id == upload_id, upload_chunks.c.number == number
    )
    return connection.scalars(statement).first()


def add_links(connection: Connection, job_id: int, links: Collection[Link]) -> None:
    """A job may name an upload twice, as its context and as an item."""
    linked = select(job_media.c.address).where(job_media.c.job_id == job_id)
    known = {
        address
        for some in _batches([link.address for link in links if link.upload_id])
        for address in connection.scalars(linked.where(job_media.c.address.in_(some)))
    }
    rows = ((job_id, *link) for link in dict.fromkeys(links) if link.address not in known)
    bulk_insert(connection, job_media, ("job_id", *Link._fields), rows)


def copy_links(connection: Connection, from_job_id: int, to_job_id: int) -> None:
    rows = select(literal(to_job_id), *job_media.c[Link._fields]).where(
        job_media.c.job_id == from_job_id
    )
    connection.execute(insert(job_media).from_select(["job_id", *Link._fields], rows))


def url_at(connection: Connection, address: str) -> str | None:
    statement = (
        select(job_media.c.url)
        .join(jobs)
        .where(job_media.c.address == address, jobs.c.deleted_at.is_(None))
    )
    return connection.scalars(statement.limit(1)).first()


def any_due(connection: Connection, now: float) -> bool:
    return bool(connection.scalar(select(exists().where(uploads.c.kept_until <= now))))


def purge_due(connection: Connection, now: float, until: float, limit: int) -> int:
    """Of up to `limit` uploads that are due, keep the used ones `until`; count the others."""
    due = select(uploads.c.id).where(uploads.c.kept_until <= now).limit(limit)
    among_due = uploads.c.id.in_(connection.scalars(due.with_for_update(skip_locked=True)).all())
    is_used = exists().where(job_media.c.upload_id == uploads.c.id)
    removed = connection.execute(delete(uploads).where(among_due, ~is_used)).rowcount
    connection.execute(update(uploads).where(among_due).values(kept_until=until))
    return removed


def items_from(connection: Connection, job_id: int, position: int, limit: int) -> list[ItemRow]:
    statement = select(*items.c[ItemRow._fields]).where(
        items.c.job_id == job_id, items.c.position >= position
    )
    rows = connection.execute(statement.order_by(items.c.position).limit(limit))
    return [ItemRow(*row) for row in rows]


def items_named(connection: Connection, job_id: int, public_ids: Collection[str]) -> list[ItemRow]:
    statement = select(*items.c[ItemRow._fields]).where(items.c.job_id == job_id)
    return sorted(
        ItemRow(*row)
        for some in _batches(public_ids)
        for row in connection.execute(statement.where(items.c.public_id.in_(some)))
    )


def _batches(values: Collection[str]) -> Iterator[Sequence[str]]:
    distinct = sorted(set(values))
    for start in range(0, len(distinct), _MOST_PARAMETERS):
        yield distinct[start : start + _MOST_PARAMETERS]

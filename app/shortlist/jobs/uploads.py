"""Files that requesters upload: taking them in, giving them out, and removing unused ones."""

import secrets
import threading
from collections.abc import Iterator

from sqlalchemy import Connection

from shortlist.errors import InvalidInputError, LimitError, NotFoundError
from shortlist.jobs.identifiers import new_id
from shortlist.jobs.service import Service
from shortlist.media.cleaned import Cleaned
from shortlist.schemas.items import Media, Upload, kind_of
from shortlist.store import media
from shortlist.store.media import CHUNK_BYTES, UploadRow

KEEP_UNUSED_SECONDS = 24 * 3600
_PURGE_BATCH = 20
_GONE = "There is no file at this address; its job may have been deleted."

# A decoded picture takes hundreds of megabytes, and a browser sends many at once.
_cleaners = threading.BoundedSemaphore(2)


def add_upload(service: Service, requester: int, data: bytes, filename: str = "") -> Upload:
    """Store a file without its metadata. Its name appears in refusals, and is not kept."""
    try:
        cleaned = _clean(data, service.config.max_upload_bytes)
    except InvalidInputError as error:
        if not filename:
            raise
        raise type(error)(f"{filename[:200]}: {error.detail}") from error
    with service.database.write() as connection:
        row = media.add_upload(
            connection,
            cleaned.data,
            public_id=new_id("up"),
            requester_id=requester,
            address=new_address(),
            type=cleaned.type,
            kept_until=service.clock() + KEEP_UNUSED_SECONDS,
        )
    return Upload(**dict(as_media(row)), id=row.public_id, type=row.type, size=row.size)


def _clean(data: bytes, limit: int) -> Cleaned:
    # Imported here: the codecs are slow to load, and most processes never need them.
    from shortlist.media.cleaning import clean

    advice = "make it smaller, or host it elsewhere and give its URL"
    if len(data) > limit:
        raise LimitError(f"The file is over {limit:,} bytes; {advice}.")
    with _cleaners:
        cleaned = clean(data)
    if len(cleaned.data) > limit:
        raise LimitError(f"Saved again without loss, the file is over {limit:,} bytes; {advice}.")
    return cleaned


def new_address() -> str:
    return secrets.token_hex(16)


def path_of(address: str) -> str:
    return f"/v1/media/{address}"


def as_media(upload: UploadRow) -> Media:
    kind = kind_of(upload.type)
    assert kind, "only files of a known kind are stored"
    return Media(kind=kind, url=path_of(upload.address))


def locate(service: Service, address: str) -> UploadRow | str:
    """The upload at an address, or the URL that it stands for."""
    with service.database.read() as connection:
        found = media.upload_at(connection, address) or media.url_at(connection, address)
    if found is None:
        raise NotFoundError(_GONE)
    return found


def read(service: Service, upload: UploadRow, span: range) -> Iterator[bytes]:
    """These bytes of an upload. No connection is held while a slow reader takes them."""
    for number in range(span.start // CHUNK_BYTES, (span.stop - 1) // CHUNK_BYTES + 1):
        with service.database.read() as connection:
            chunk = media.chunk(connection, upload.id, number)
        if chunk is None:
            raise NotFoundError(_GONE)
        offset = number * CHUNK_BYTES
        yield chunk[max(0, span.start - offset) : span.stop - offset]


def share_uploads(connection: Connection, from_job_id: int, to_job_id: int) -> None:
    """Keep one job's media, uploaded or by URL, for as long as a copy of its items needs them."""
    media.copy_links(connection, from_job_id, to_job_id)


def purge_unused(service: Service) -> int:
    """Remove a few day-old uploads that no job uses, and return how many. Call it often."""
    now = service.clock()
    with service.database.read() as connection:
        if not media.any_due(connection, now):
            return 0
    with service.database.write() as connection:
        return media.purge_due(connection, now, now + KEEP_UNUSED_SECONDS, _PURGE_BATCH)

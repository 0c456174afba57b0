"""Telling a requester's webhook endpoints what happened to a job."""

from collections.abc import Mapping

from pydantic import JsonValue
from sqlalchemy import Connection

from shortlist.jobs.identifiers import new_id
from shortlist.jobs.service import moment
from shortlist.schemas.webhooks import Event
from shortlist.store import webhooks
from shortlist.store.jobs import JobRow


def emit(
    connection: Connection, job: JobRow, kind: str, data: Mapping[str, JsonValue], now: float
) -> None:
    """Queue an event in the transaction that causes it, so that it is sent only if that commits."""
    if job.is_rehearsal:
        return
    for webhook_id in webhooks.listening(connection, job.requester_id, job.id):
        event = Event(type=kind, timestamp=moment(now), data={"job": job.public_id, **data})
        webhooks.enqueue(
            connection,
            now,
            public_id=new_id("msg"),
            webhook_id=webhook_id,
            job_id=job.id,
            body=event.model_dump_json(),
        )

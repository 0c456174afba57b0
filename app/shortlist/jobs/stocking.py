"""Storing what a new job shows, in short transactions, so that other jobs carry on meanwhile."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Connection

from shortlist.jobs import content, systems
from shortlist.jobs.service import Service
from shortlist.schemas.jobs import JobRequest
from shortlist.store import items, jobs
from shortlist.store.jobs import JobRow

CONTENTS_AT_ONCE = 2_000
VOTES_AT_ONCE = 20_000


def stock(
    service: Service, job: JobRow, request: JobRequest, votes: Sequence[tuple[int, int, float]]
) -> None:
    """Nobody can see the job yet, so it needs no lock."""
    items_at_once = max(1, CONTENTS_AT_ONCE // (1 + job.n_inputs))
    for some in _pieces(service, job.n_items, items_at_once):
        with service.database.write() as connection:
            if not some.start:
                _add_surroundings(connection, job, request)
            _add_items(connection, job, request, some)
    for some in _pieces(service, len(votes), VOTES_AT_ONCE):
        with service.database.write() as connection:
            items.add_earlier(connection, job.id, votes[some], some.start)


def _pieces(service: Service, count: int, size: int) -> Iterator[slice]:
    for start in range(0, count, size):
        if start:
            service.database.give_way()
        yield slice(start, start + size)


def _add_surroundings(connection: Connection, job: JobRow, request: JobRequest) -> None:
    if request.context:
        [context] = content.keep(connection, job, [request.context], "context")
        jobs.change(connection, job.id, context=context)
    if request.inputs:
        systems.add_inputs(connection, job, request)


def _add_items(connection: Connection, job: JobRow, request: JobRequest, some: slice) -> None:
    listed = request.items[some]
    stored = content.keep(connection, job, listed, "items/{}", some.start)
    items.add(
        connection, job.id, zip((item.id for item in listed), stored, strict=True), some.start
    )
    if request.inputs:
        for position in range(job.n_items)[some]:
            systems.add_outputs(connection, job, request, position)

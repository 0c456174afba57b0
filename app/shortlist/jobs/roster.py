"""A job's workers, as its requester sees them."""

from shortlist.jobs import paging
from shortlist.jobs.ownership import reading
from shortlist.jobs.service import Service, moment
from shortlist.schemas.base import Page
from shortlist.schemas.progress import Worker
from shortlist.store import workers


def list_workers(
    service: Service,
    requester: int,
    job_id: str,
    limit: int = paging.DEFAULT_PAGE_SIZE,
    after: str | None = None,
) -> Page[Worker]:
    """In the order in which they joined."""
    with reading(service, requester, job_id) as (connection, job):
        rows = workers.of_job(connection, job.id, paging.position(after), limit + 1)
    return paging.page(rows, limit, _show, lambda row: row.id)


def _show(row: workers.WorkerRow) -> Worker:
    return Worker(
        id=row.public_id,
        name=row.name,
        joined_at=moment(row.joined_at),
        seen_at=moment(row.seen_at),
        answered=row.answered,
    )

"""Read-only links to a job's result."""

from shortlist.errors import ConflictError, NotFoundError
from shortlist.jobs.identifiers import new_secret
from shortlist.jobs.ownership import changing, reading
from shortlist.jobs.results import Findings, load_findings
from shortlist.jobs.service import Service, moment
from shortlist.schemas.results import Share
from shortlist.store import jobs, results
from shortlist.store.results import ShareRow


def share(service: Service, requester: int, job_id: str, base_url: str) -> Share:
    """A job has one link at most, so asking again returns the same one."""
    with changing(service, requester, job_id) as (connection, job):
        if not results.revisions_with_result(connection, job.id):
            raise ConflictError(f"This job is {job.status}, with no result to share.")
        row = results.share_of(connection, job.id)
        if row is None:
            row = ShareRow(new_secret("share"), service.clock())
            results.add_share(connection, job.id, row)
    return _show(row, base_url)


def get_share(service: Service, requester: int, job_id: str, base_url: str) -> Share | None:
    with reading(service, requester, job_id) as (connection, job):
        row = results.share_of(connection, job.id)
    return _show(row, base_url) if row else None


def stop_sharing(service: Service, requester: int, job_id: str) -> None:
    with changing(service, requester, job_id) as (connection, job):
        results.drop_share(connection, job.id)


def shared_findings(service: Service, code: str) -> Findings:
    """The newest result. While an extension runs, that is the one from before it."""
    with service.database.read() as connection:
        job_id = results.shared_job(connection, code)
        job = jobs.get(connection, job_id) if job_id else None
        if job is None:
            raise NotFoundError("This link is wrong or was revoked. Ask its owner for a new one.")
        return load_findings(connection, job)


def _show(row: ShareRow, base_url: str) -> Share:
    url = f"{base_url}/shared/{row.code}"
    return Share(url=url, code=row.code, created_at=moment(row.created_at))

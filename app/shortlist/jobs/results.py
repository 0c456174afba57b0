"""What a job found."""

from collections.abc import Sequence

from shortlist.errors import ConflictError, NotFoundError
from shortlist.jobs.ownership import reading
from shortlist.jobs.service import Service
from shortlist.ranking.result import Result
from shortlist.schemas.jobs import JobResult
from shortlist.store import items, revisions
from shortlist.store.states import JobStatus


def get_result(
    service: Service, requester: int, job_id: str, revision: int | None = None
) -> JobResult:
    """The result of the latest revision of the plan, or of an earlier one."""
    with reading(service, requester, job_id) as (connection, job):
        revision = revision or job.revision
        if revision > job.revision:
            raise NotFoundError(f"The latest revision is {job.revision}.", field="revision")
        stored = revisions.result(connection, job.id, revision)
        if stored is None and job.status == JobStatus.CANCELLED:
            raise ConflictError("This job was cancelled with no result; its answers remain.")
        if stored is None:
            raise ConflictError(f"This job is {job.status}, in round {job.round}; ask when done.")
        ids = items.ids(connection, job.id)
    return JobResult(**with_ids(Result[int].model_validate(stored), ids), revision=revision)


def with_ids(result: Result[int], ids: Sequence[str]) -> dict[str, object]:
    fields = result.model_dump()
    for name in ("top", "too_close_to_call"):
        fields[name] = [ids[position] for position in fields[name]]
    for standing in fields["ranking"]:
        standing["id"] = ids[standing["id"]]
    return fields

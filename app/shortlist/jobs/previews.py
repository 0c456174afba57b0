"""A job as it looks to someone who has not joined it. Nothing here writes."""

from collections.abc import Sequence

from shortlist.jobs import content
from shortlist.jobs.joining import job_with_code
from shortlist.jobs.ownership import reading
from shortlist.jobs.service import Service
from shortlist.schemas.items import ShownItem
from shortlist.schemas.previews import PREVIEW_ITEMS, Draft, Introduction, Preview
from shortlist.schemas.rules import WorkRules
from shortlist.store import media
from shortlist.store.jobs import JobRow


def introduce(service: Service, join_code: str) -> tuple[JobRow, Introduction] | None:
    with service.database.read() as connection:
        job, _ = job_with_code(connection, join_code)
    return (job, _introduction(job)) if job and not job.is_rehearsal else None


def preview_job(service: Service, requester: int, job_id: str) -> Preview:
    with reading(service, requester, job_id) as (connection, job):
        rows = media.items_from(connection, job.id, 0, PREVIEW_ITEMS)
    context = content.shown(job.context) if job.context else None
    items = [content.shown(row.content) for row in rows]
    return Preview(**dict(_introduction(job)), context=context, items=items)


def preview_draft(service: Service, requester: int, draft: Draft) -> Preview:
    context: Sequence[ShownItem | None] = [None]
    if draft.context:
        context = content.show_unsaved(service, requester, [draft.context], "context")
    return Preview(
        **draft.model_dump(include=set(Introduction.model_fields)),
        context=context[0],
        items=content.show_unsaved(service, requester, draft.items, "items/{}"),
    )


def _introduction(job: JobRow) -> Introduction:
    rules = WorkRules.model_validate(job.rules)
    return Introduction(
        title=job.title,
        question=job.question,
        instructions=job.instructions,
        scale=(job.scale[0], job.scale[1]) if job.scale else None,
        ties=rules.ties,
        skips=rules.skips,
        quota=rules.quota,
    )

"""A job's workers, as its requester sees them."""

import statistics
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from shortlist.jobs import paging, recruiting
from shortlist.jobs.exports import as_text, csv_lines
from shortlist.jobs.history import as_matrix, spans
from shortlist.jobs.ownership import reading
from shortlist.jobs.planning import show_revision
from shortlist.jobs.service import Service, moment
from shortlist.jobs.staffing import Staffing
from shortlist.ranking.conduct import Votes, assess
from shortlist.schemas.base import Page
from shortlist.schemas.oversight import AuditEntry, Conduct, JoinMinute, Joins, Worker
from shortlist.schemas.rules import WorkRules
from shortlist.store import answers, audit, items, revisions, rounds, tasks, workers
from shortlist.store.jobs import JobRow
from shortlist.store.states import Crowd, Stage
from shortlist.store.workers import WorkerRow

BURST_JOINS = 10
BURST_OVER_USUAL = 5

_PAYMENT_COLUMNS = (
    *("participant", "session", "name", "worker", "status", "completion_code"),
    *("joined_at", "consented_at", "last_seen_at", "answers", "checks_passed", "checks_failed"),
    *("minutes_worked", "minutes_waited", "earned", "bonus"),
)


def list_workers(
    service: Service,
    requester: int,
    job_id: str,
    limit: int = paging.DEFAULT_PAGE_SIZE,
    after: str | None = None,
    with_conduct: bool = False,
) -> Page[Worker]:
    """In the order in which they joined. Their conduct takes a reading of every answer."""
    with reading(service, requester, job_id) as (connection, job):
        rows = workers.of_job(connection, job.id, paging.position(after), limit + 1)
    conduct = _conduct(service, job) if with_conduct else {}
    rules = WorkRules.model_validate(job.rules)
    return paging.page(
        rows, limit, lambda row: _show(job, rules, row, conduct.get(row.id)), lambda row: row.id
    )


def list_joins(service: Service, requester: int, job_id: str) -> Joins:
    with reading(service, requester, job_id) as (connection, job):
        rows = workers.of_job(connection, job.id)
    joins = Counter(row.joined_at // 60 * 60 for row in rows if row.stage != Stage.ERASED)
    # The lower median, so that a burst that makes up half of the minutes still stands out.
    usual = statistics.median_low(joins.values()) if len(joins) > 1 else 1
    least = max(BURST_JOINS, BURST_OVER_USUAL * usual)
    return Joins(
        minutes=[
            JoinMinute(start=moment(start), joins=count, burst=count >= least)
            for start, count in sorted(joins.items())
        ]
    )


def list_audit(
    service: Service,
    requester: int,
    job_id: str,
    limit: int = paging.DEFAULT_PAGE_SIZE,
    after: str | None = None,
) -> Page[AuditEntry]:
    """Oldest first."""
    with reading(service, requester, job_id) as (connection, job):
        rows = audit.of_job(connection, job.id, paging.position(after), limit + 1)
    return paging.page(
        rows,
        limit,
        lambda row: AuditEntry.model_validate(row._asdict() | {"at": moment(row.at)}),
        lambda row: row.id,
    )


def payments_csv(service: Service, requester: int, job_id: str) -> Iterator[str]:
    """The work of each person, for approval and bonuses. The only export that names anyone."""
    with reading(service, requester, job_id) as (connection, job):
        revision = revisions.get(connection, job.id, job.revision)
        seconds = answers.seconds_by_worker(connection, job.id)
        rows = [
            row
            for row in workers.of_job(connection, job.id)
            if row.stage != Stage.ERASED and row.crowd == Crowd.PEOPLE
        ]
    plan, crew = show_revision(revision), Staffing.model_validate(revision.staffing)
    rules, pricing = WorkRules.model_validate(job.rules), plan.quote.pricing

    def cells(row: WorkerRow) -> Sequence[object]:
        shown = _show(job, rules, row, None)
        has_exit = row.was_dismissed or shown.status == "completed" or Stage(row.stage).is_over
        code = recruiting.farewell(rules, row.stage, row).code if has_exit else None
        # By the tasks done, not by the time that a worker's own browser claims.
        paid_seconds = row.answered * pricing.seconds_per_task + row.waited_seconds
        if recruiting.took_part(row) or row.stage == Stage.FAILED_PRACTICE:
            paid_seconds += crew.preparation_seconds(pricing)
        earned = paid_seconds / 3600 * pricing.hourly_pay
        bonus = max(0, earned - plan.places.reward) if plan.places else 0
        times = (shown.joined_at, shown.consented_at, shown.seen_at)
        return (
            *(as_text(text or "") for text in (row.participant, row.session, row.name)),
            *(row.public_id, shown.status, as_text(code or "")),
            *(time.isoformat(timespec="seconds") if time else "" for time in times),
            *(row.answered, row.checks_passed, row.checks_failed),
            *(f"{spent / 60:.1f}" for spent in (seconds.get(row.id) or 0, row.waited_seconds)),
            *(f"{amount:.2f}" for amount in (earned, bonus)),
        )

    return iter([csv_lines([_PAYMENT_COLUMNS]), csv_lines(map(cells, rows))])


def _show(job: JobRow, rules: WorkRules, row: WorkerRow, conduct: Conduct | None) -> Worker:
    sided = row.lefts + row.rights
    return Worker(
        id=row.public_id,
        name=row.name,
        participant=row.participant,
        crowd=row.crowd,
        status=_status(job, rules, row),
        joined_at=moment(row.joined_at),
        seen_at=moment(row.seen_at),
        consented_at=moment(row.consented_at),
        answered=row.answered,
        checks_passed=row.checks_passed,
        checks_failed=row.checks_failed,
        left_share=row.lefts / sided if sided else None,
        waited_seconds=row.waited_seconds,
        conduct=conduct,
    )


def _status(job: JobRow, rules: WorkRules, row: WorkerRow) -> str:
    """`completed` only for those who were told so: at their quota, or by the job's end."""
    if Stage(row.stage).is_over:
        return row.stage
    if rules.quota is not None and row.answered >= rules.quota:
        return "completed"
    if not job.is_finished:
        return row.stage
    return recruiting.farewell(rules, row.stage, row).reason if row.was_dismissed else "left"


def _conduct(service: Service, job: JobRow) -> dict[int, Conduct]:
    with service.database.read() as connection:
        ids = items.ids(connection, job.id)
        numbers = range(1, rounds.get(connection, job.id, job.round).task_numbers.stop)
    pieces = []
    for span in spans(numbers):
        with service.database.read() as connection:
            given = as_matrix(answers.given(connection, job.id, span), 5)
            sides = as_matrix(tasks.in_span(connection, job.id, span), 5)[:, :2]
        pieces.append(np.hstack([sides[given[:, 0].astype(int) - span.start], given[:, 1:]]))
    left, right, values, who, seconds, counted = np.concatenate(pieces).T
    votes = Votes(
        left.astype(int), right.astype(int), values, who.astype(int), seconds, counted.astype(bool)
    )
    return {
        worker: Conduct(
            agreement=found.agreement,
            median_seconds=found.median_seconds,
            favourite=None if found.favourite is None else ids[found.favourite],
        )
        for worker, found in assess(job.n_items, votes).items()
    }

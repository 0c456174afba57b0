"""Shutting workers out, and ceasing to count what they gave."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from sqlalchemy import Connection

from shortlist.errors import NotFoundError
from shortlist.jobs import repair
from shortlist.jobs.identifiers import digest, new_secret
from shortlist.jobs.ownership import changing
from shortlist.jobs.service import Service
from shortlist.schemas.oversight import Blocked, EraseRequest, Voided, WorkerSelection
from shortlist.store import answers, audit, invitations, items, jobs, leases, rounds, tasks, workers
from shortlist.store.database import lock_job
from shortlist.store.jobs import JobRow
from shortlist.store.states import LeaseEnd, RoundStatus, Stage
from shortlist.store.workers import OnDuty, WorkerRow


def block(service: Service, requester: int, job_id: str, selection: WorkerSelection) -> Blocked:
    """Give these workers no more tasks. The answers that they gave still count."""
    with changing(service, requester, job_id) as (connection, job):
        chosen = _select(connection, job, selection)
        fresh = [worker for worker in chosen if not Stage(worker.stage).is_barred]
        _shut_out(connection, job, fresh, Stage.BLOCKED, service.clock())
        if ids := [worker.public_id for worker in fresh]:
            details = {"workers": ids, "reason": selection.reason}
            audit.record(connection, job.id, service.clock(), "block", details)
    return Blocked(workers=[worker.public_id for worker in chosen])


def void(service: Service, requester: int, job_id: str, selection: WorkerSelection) -> Voided:
    """Block these workers and void their answers, asking again those of the open round."""
    with changing(service, requester, job_id) as (connection, job):
        chosen = _select(connection, job, selection)
        voided, requeued = _void(service, connection, job, chosen, selection.reason)
    service.work_is_due.set()
    return Voided(
        workers=[worker.public_id for worker in chosen],
        answers=voided,
        requeued=requeued,
        repair=repair.offer(service, requester, job_id),
    )


def block_automatically(service: Service, worker: OnDuty, reason: str) -> None:
    """If a crash comes first, the evidence is still there at the worker's next answer."""
    with service.database.write() as connection:
        lock_job(connection, worker.job_id)
        if job := jobs.get(connection, worker.job_id):
            chosen = workers.named(connection, job.id, [worker.public_id])
            _void(service, connection, job, chosen, reason, actor="automatic")
    service.work_is_due.set()


def erase(service: Service, requester: int, job_id: str, request: EraseRequest) -> None:
    """Remove a person's identity and answers for good. A nameless row marks their place."""
    with changing(service, requester, job_id) as (connection, job):
        worker = _identify(connection, job, request)
        _void(service, connection, job, [worker], "erasure")
        answers.erase(connection, job.id, worker.id)
        leases.erase(connection, job.id, worker.id)
        invitations.remove_for(connection, worker.id)
        workers.anonymise(connection, worker.id, digest(new_secret("erased")), job.created_at)
        audit.record(connection, job.id, service.clock(), "erase", {"worker": worker.public_id})
    service.database.drop_old_pages()
    service.work_is_due.set()


def _void(
    service: Service,
    connection: Connection,
    job: JobRow,
    chosen: Sequence[WorkerRow],
    reason: str,
    actor: str = "requester",
) -> tuple[int, int]:
    """How many answers were voided, and how many of their tasks are asked again."""
    now = service.clock()
    fresh = [worker for worker in chosen if worker.stage not in (Stage.VOIDED, Stage.ERASED)]
    if not fresh:
        return 0, 0
    _shut_out(connection, job, fresh, Stage.VOIDED, now)
    numbers = answers.void(connection, job.id, [worker.id for worker in fresh], now)
    *_, current = run = rounds.of_job(connection, job.id)
    is_open = current.status == RoundStatus.OPEN
    again = [number for number in numbers if is_open and number >= current.first_task]
    tasks.release(connection, job.id, again)
    for position in items.withdrawn(connection, job.id) if again else ():
        tasks.Queue(connection, job.id, current.number, now).withdraw(position)
    starts = [row.first_task for row in run]
    lost = Counter(bisect_right(starts, number) for number in set(numbers) - set(again))
    for number, count in lost.items():
        row = run[number - 1]
        answered = (row.answered or 0) - count
        rounds.change(connection, job.id, number, answered=answered, voided=row.voided + count)
    if lost:
        jobs.change(connection, job.id, has_unrepaired_voids=True)
        repair.reconsider(service, connection, job, "voided")
    details = {"reason": reason, "answers": len(numbers), "requeued": len(again)}
    ids = [worker.public_id for worker in fresh]
    audit.record(connection, job.id, now, "void", {"workers": ids, **details}, actor)
    return len(numbers), len(again)


def _shut_out(
    connection: Connection, job: JobRow, chosen: Sequence[WorkerRow], stage: Stage, now: float
) -> None:
    for worker in chosen:
        workers.change(connection, worker.id, stage=stage)
        held = leases.held(connection, [worker.id])[worker.id]
        tasks.release(connection, job.id, [own.task for own in held if own.holder_id == worker.id])
        leases.end(connection, [own.id for own in held], LeaseEnd.LAPSED, now)


def _select(connection: Connection, job: JobRow, selection: WorkerSelection) -> Sequence[WorkerRow]:
    if selection.joined_between:
        start, stop = (moment.timestamp() for moment in selection.joined_between)
        return workers.joined_between(connection, job.id, start, stop)
    found = workers.named(connection, job.id, selection.workers)
    if missing := set(selection.workers) - {worker.public_id for worker in found}:
        raise NotFoundError(f"This job has no worker {min(missing)!r}.", field="workers")
    return found


def _identify(connection: Connection, job: JobRow, request: EraseRequest) -> WorkerRow:
    if request.worker:
        return _select(connection, job, WorkerSelection(workers=[request.worker]))[0]
    worker = workers.as_participant(connection, job.id, request.participant or "")
    if worker is None:
        raise NotFoundError("This job has no such participant.", field="participant")
    return worker

"""A worker's place in a job: joining it, and the transaction in which they act."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from sqlalchemy import Connection

from shortlist.errors import NotFoundError, UnauthorizedError
from shortlist.jobs import content
from shortlist.jobs.identifiers import digest, new_id, new_secret, task_id, task_number
from shortlist.jobs.service import Service, moment
from shortlist.schemas.jobs import WorkRules
from shortlist.schemas.work import Briefing, JoinRequest, NewWorker, Task
from shortlist.store import jobs, tasks, workers
from shortlist.store.jobs import JobRow
from shortlist.store.states import RoundStatus
from shortlist.store.workers import OnDuty

_UNKNOWN_TOKEN = "This worker token is unknown; join the job with its code to get one."


@dataclass(frozen=True)
class Shift:
    """One request of one worker. Their round cannot open or close while it lasts."""

    connection: Connection
    worker: OnDuty
    rules: WorkRules
    now: float
    changes: dict[str, object] = field(default_factory=dict)
    """Columns of the worker's row, written in one statement when the shift ends."""

    @property
    def queue(self) -> tasks.Queue:
        return tasks.Queue(self.connection, self.worker.job_id, self.worker.round, self.now)

    def is_open(self, round_number: int) -> bool:
        return round_number == self.worker.round and self.worker.round_status == RoundStatus.OPEN

    def number_of(self, public_id: str) -> int | None:
        return task_number(self.worker.task_key, public_id)

    def show(self, expiries: Mapping[int, float]) -> list[Task]:
        """Leased tasks, given by number and in order, as the worker sees them."""
        displays = tasks.display(self.connection, self.worker.job_id, [*expiries], self.worker.id)
        return [self._show(displays[number], expiry) for number, expiry in expiries.items()]

    def _show(self, display: tasks.Display, expiry: float) -> Task:
        left = content.shown(display.left)
        right = content.shown(display.right) if display.right else None
        return Task(
            id=task_id(self.worker.task_key, display.number),
            round=display.round,
            attempt=display.undone + 1,
            expires_at=moment(expiry),
            left=left if right else None,
            right=right,
            item=None if right else left,
        )


@contextmanager
def shift_of(service: Service, token: str) -> Iterator[Shift]:
    with service.database.write() as connection:
        worker = workers.lock(connection, digest(token))
        if worker is None:
            raise UnauthorizedError(_UNKNOWN_TOKEN)
        shift = Shift(connection, worker, WorkRules.model_validate(worker.rules), service.clock())
        yield shift
        workers.change(connection, worker.id, seen_at=shift.now, **shift.changes)


def join(service: Service, request: JoinRequest) -> NewWorker:
    with service.database.write() as connection:
        job = jobs.with_join_code(connection, request.join_code.strip().upper())
        if job is None:
            raise NotFoundError(
                "No job has this join code; ask the requester for the current one.",
                field="join_code",
            )
        return enrol(connection, job, service.clock(), "w", name=request.name)


def enrol(
    connection: Connection, job: JobRow, now: float, kind: str, **columns: object
) -> NewWorker:
    worker = NewWorker(id=new_id(kind), token=new_secret("slw"))
    token_hash = digest(worker.token)
    workers.add(connection, job.id, now, public_id=worker.id, token_hash=token_hash, **columns)
    return worker


def briefing(service: Service, token: str) -> Briefing:
    with service.database.read() as connection:
        worker = workers.find(connection, digest(token))
        job = jobs.get(connection, worker.job_id) if worker else None
    if worker is None or job is None:
        raise UnauthorizedError(_UNKNOWN_TOKEN)
    rules = WorkRules.model_validate(job.rules)
    return Briefing(
        id=worker.public_id,
        title=job.title,
        question=job.question,
        instructions=job.instructions,
        context=content.shown(job.context) if job.context else None,
        kind="rate" if job.scale else "compare",
        scale=(job.scale[0], job.scale[1]) if job.scale else None,
        ties=rules.ties,
        skips=rules.skips,
        quota=rules.quota,
        answered=worker.answered,
    )

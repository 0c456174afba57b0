"""The transaction in which a worker acts."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection

from shortlist.errors import UnauthorizedError
from shortlist.jobs.identifiers import digest, task_id, task_number
from shortlist.jobs.service import Clock, Service, moment
from shortlist.ranking.history import LEFT_WINS, RIGHT_WINS
from shortlist.schemas.rules import WorkRules
from shortlist.schemas.work import Task
from shortlist.store import tasks, workers
from shortlist.store.answers import AnswerRow
from shortlist.store.known_tasks import NO_ROUND
from shortlist.store.states import AnswerStatus, Crowd, Purpose, RoundStatus
from shortlist.store.workers import OnDuty

UNKNOWN_TOKEN = "This worker token is unknown; join the job with its code to get one."

# One model does the work of many people, and is not paid to wait.
_FOR_MODELS = {"quota": None, "max_wait_seconds": None, "recruiting": None, "auto_block": False}
_TASKS = TypeAdapter(list[Task])
_SIDE_COUNTERS = {LEFT_WINS: "lefts", RIGHT_WINS: "rights"}
_CHECK_COUNTERS: dict[str, str] = {
    AnswerStatus.PASSED: "checks_passed",
    AnswerStatus.FAILED: "checks_failed",
}


@dataclass
class Shift:
    """One request of one worker. Their round cannot open or close while it lasts."""

    connection: Connection
    worker: OnDuty
    rules: WorkRules
    now: float
    clock: Clock
    changes: dict[str, Any] = field(default_factory=dict)
    """Columns of the worker's row, written in one statement when the shift ends."""

    @property
    def queue(self) -> tasks.Queue:
        worker = self.worker
        own_items = tuple(worker.own_items or ())
        return tasks.Queue(self.connection, worker.job_id, worker.round, self.now, own_items)

    @property
    def lease_end(self) -> float:
        return self.now + self.rules.lease_seconds

    def is_open(self, round_number: int) -> bool:
        is_current = round_number == self.worker.round
        return round_number == NO_ROUND or (
            is_current and self.worker.round_status == RoundStatus.OPEN
        )

    def number_of(self, public_id: str) -> int | None:
        return task_number(self.worker.task_key, public_id)

    def counter(self, name: str) -> int:
        return int(self.changes.get(name, getattr(self.worker, name)))

    def count(self, answer: AnswerRow, amount: int) -> None:
        """Add an answer to the worker's counters. A check too, or progress would give it away."""
        if answer.value is None:
            return
        side = None if self.worker.scale else _SIDE_COUNTERS.get(answer.value)
        for name in filter(None, ("answered", side, _CHECK_COUNTERS.get(answer.status))):
            self.changes[name] = self.counter(name) + amount

    def show(self, expiries: Mapping[int, float]) -> list[Task]:
        """Leased tasks, given by number and in order, as the worker sees them."""
        displays = tasks.display(self.connection, self.worker.job_id, [*expiries], self.worker.id)
        return _TASKS.validate_python(
            [self._fields(displays[number], expiry) for number, expiry in expiries.items()]
        )

    def _fields(self, display: tasks.Display, expiry: float) -> dict[str, object]:
        return {
            "id": task_id(self.worker.task_key, display.number),
            "round": display.round or self.worker.round,
            "attempt": display.earlier_attempts + 1,
            "expires_at": moment(expiry),
            "left" if display.right else "item": display.left,
            "right": display.right,
            "input": display.input,
            "practice": display.purpose == Purpose.PRACTICE or None,
        }


@contextmanager
def shift_of(service: Service, token: str) -> Iterator[Shift]:
    with shifts_of(service, [token]) as [shift]:
        yield shift


@contextmanager
def shifts_of(service: Service, tokens: Sequence[str]) -> Iterator[list[Shift]]:
    """The shifts of different workers, in one transaction."""
    with (
        service.database.write() as connection,
        shifts_in(service, connection, [digest(token) for token in tokens]) as shifts,
    ):
        yield shifts


@contextmanager
def shifts_in(
    service: Service, connection: Connection, token_hashes: Sequence[str]
) -> Iterator[list[Shift]]:
    found = workers.lock(connection, token_hashes)
    if len(found) < len(token_hashes):
        raise UnauthorizedError(UNKNOWN_TOKEN)
    now = service.clock()
    stored = {worker.job_id: worker.rules for worker in found.values()}
    rules = {job_id: WorkRules.model_validate(each) for job_id, each in stored.items()}
    shifts = []
    for worker in (found[token_hash] for token_hash in token_hashes):
        own = rules[worker.job_id]
        if worker.crowd == Crowd.MODELS:
            own, worker = own.model_copy(update=_FOR_MODELS), worker._replace(checks_left=0)
        shifts.append(Shift(connection, worker, own, now, service.clock))
    yield shifts
    workers.change_each(connection, {s.worker.id: s.changes | {"seen_at": now} for s in shifts})

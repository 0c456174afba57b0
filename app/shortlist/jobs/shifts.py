"""The transaction in which a worker acts."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection

from shortlist.errors import UnauthorizedError
from shortlist.jobs.identifiers import digest, task_id, task_number
from shortlist.jobs.service import Service, moment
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
_CHECK_COUNTERS = {AnswerStatus.PASSED: "checks_passed", AnswerStatus.FAILED: "checks_failed"}


@dataclass
class Shift:
    """One request of one worker. Their round cannot open or close while it lasts."""

    connection: Connection
    worker: OnDuty
    rules: WorkRules
    now: float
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

    def counters_of(self, answer: AnswerRow) -> list[str]:
        """The worker's counters that an answer adds to. Checks too, or progress would show them."""
        if answer.value is None:
            return []
        side = None if self.worker.scale else _SIDE_COUNTERS.get(answer.value)
        check = _CHECK_COUNTERS.get(AnswerStatus(answer.status))
        return [name for name in ("answered", side, check) if name]

    def add_to_counters(self, amounts: Mapping[str, int]) -> None:
        self.changes |= {name: self.counter(name) + amount for name, amount in amounts.items()}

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
    with (
        service.database.write() as connection,
        shift_in(service, connection, digest(token)) as shift,
    ):
        yield shift


@contextmanager
def shift_in(service: Service, connection: Connection, token_hash: str) -> Iterator[Shift]:
    worker = workers.lock(connection, token_hash)
    if worker is None:
        raise UnauthorizedError(UNKNOWN_TOKEN)
    rules = WorkRules.model_validate(worker.rules)
    if worker.crowd == Crowd.MODELS:
        rules, worker = rules.model_copy(update=_FOR_MODELS), worker._replace(checks_left=0)
    shift = Shift(connection, worker, rules, service.clock())
    yield shift
    workers.change(connection, worker.id, seen_at=shift.now, **shift.changes)

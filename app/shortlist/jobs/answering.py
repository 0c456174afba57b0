"""Taking answers."""

from collections import defaultdict
from collections.abc import Sequence

from shortlist.errors import InvalidInputError
from shortlist.jobs import closing
from shortlist.jobs.service import Service
from shortlist.jobs.shifts import Shift, shift_of
from shortlist.schemas.work import VALUES, Answer, Receipt, Receipts
from shortlist.store import answers, leases, tasks
from shortlist.store.answers import AnswerRow
from shortlist.store.states import AnswerStatus, LeaseEnd, TaskState

SKIPS_TO_ABANDON = 3


def submit(service: Service, token: str, sent: Sequence[Answer]) -> Receipts:
    """Store a worker's answers, all in one transaction, and say what became of each."""
    with shift_of(service, token) as shift:
        values = [_value(shift, answer, index) for index, answer in enumerate(sent)]
        numbers = [shift.number_of(answer.task) for answer in sent]
        ledger = _Ledger(shift, [number for number in numbers if number is not None])
        results = [
            Receipt(task=answer.task, status=ledger.enter(number, answer, value))
            for answer, number, value in zip(sent, numbers, values, strict=True)
        ]
        ledger.write()
        # Two last answers at once may each miss the other here. The sweeper then closes the round.
        was_last = shift.is_open(shift.worker.round) and shift.queue.is_empty()
    if was_last:
        closing.close_if_finished(service, shift.worker.job_id)
    return Receipts(results=results)


def _value(shift: Shift, answer: Answer, index: int) -> float | None:
    """What an answer counts as; None for a skip."""
    scale, rules = shift.worker.scale, shift.rules

    def refusal(field: str, detail: str) -> InvalidInputError:
        return InvalidInputError(detail, field=f"answers/{index}/{field}")

    if answer.choice == "skip":
        if not (rules.skips or answer.failed):
            raise refusal("choice", "This job allows no skips; give an answer.")
        return None
    if scale:
        if answer.rating is None or not scale[0] <= answer.rating <= scale[1]:
            raise refusal("rating", f"This job takes a rating from {scale[0]:g} to {scale[1]:g}.")
        return answer.rating
    if answer.choice is None:
        raise refusal("rating", "This job compares items; send a choice instead of a rating.")
    if answer.choice == "tie" and not rules.ties:
        raise refusal("choice", "This job allows no ties; choose left or right.")
    return VALUES[answer.choice]


class _Ledger:
    """Judges answers against their locked tasks, then writes them with a few statements."""

    def __init__(self, shift: Shift, numbers: list[int]) -> None:
        connection, job_id, worker_id = shift.connection, shift.worker.job_id, shift.worker.id
        self._shift = shift
        self._tasks = tasks.lock(connection, job_id, numbers)
        self._leases = leases.granted(connection, job_id, numbers, worker_id)
        self._leased = {lease.task for lease in self._leases}
        self._given: defaultdict[int, list[AnswerRow]] = defaultdict(list)
        for row in answers.own(connection, job_id, numbers, worker_id):
            self._given[row.task].append(row)
        self._new: list[AnswerRow] = []

    def enter(self, number: int | None, answer: Answer, value: float | None) -> str:
        if number is None or number not in self._tasks:
            return "unknown"
        task, given = self._tasks[number], self._given[number]
        attempt = answer.attempt
        if attempt <= len(given) or (given and given[-1].status != AnswerStatus.UNDONE):
            before = given[min(attempt, len(given)) - 1]
            if before.value != value:
                return "conflict"
            # Not `duplicate`, which would tell a client that lost the first reply that it counts.
            return "late" if before.status == AnswerStatus.LATE else "duplicate"
        is_late = task.state != TaskState.OPEN or not self._shift.is_open(task.round)
        if number not in self._leased or attempt > len(given) + 1:
            return "late" if is_late else "unknown"
        on_time = AnswerStatus.SKIPPED if value is None else AnswerStatus.COUNTED
        worker, status = self._shift.worker, AnswerStatus.LATE if is_late else on_time
        row = AnswerRow(
            worker.job_id,
            number,
            worker.id,
            attempt,
            task.pair,
            value,
            status,
            answer.seconds,
            self._shift.now,
        )
        given.append(row)
        self._new.append(row)
        return "late" if is_late else "accepted"

    def write(self) -> None:
        shift, new = self._shift, self._new
        connection, job_id = shift.connection, shift.worker.job_id
        answers.add(connection, new)
        counted = [row.task for row in new if row.status == AnswerStatus.COUNTED]
        tasks.settle(connection, job_id, counted, TaskState.ANSWERED)
        for row in new:
            if row.status == AnswerStatus.SKIPPED:
                self._skip(self._tasks[row.task])
        answered = {row.task for row in new}
        ended = [own.id for own in self._leases if own.task in answered and own.ended_at is None]
        leases.end(connection, ended, LeaseEnd.ANSWERED, shift.now)
        votes = sum(row.value is not None for row in new)
        shift.changes["answered"] = shift.worker.answered + votes

    def _skip(self, task: tasks.TaskRow) -> None:
        connection, worker = self._shift.connection, self._shift.worker
        tasks.change(connection, worker.job_id, [task.number], skips=task.skips + 1)
        if task.skips + 1 >= SKIPS_TO_ABANDON:
            tasks.settle(connection, worker.job_id, [task.number], TaskState.ABANDONED)
        elif task.holder_id == worker.id:
            tasks.release(connection, worker.job_id, [task.number])

"""Taking answers."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from shortlist.errors import InvalidInputError
from shortlist.jobs import closing, trust, voiding
from shortlist.jobs.service import Service
from shortlist.jobs.shifts import Shift, shift_of
from shortlist.schemas.work import VALUES, Answer, Feedback, Receipt, Receipts
from shortlist.store import answers, known_tasks, leases, tasks
from shortlist.store.answers import AnswerRow
from shortlist.store.states import AnswerStatus, LeaseEnd, Purpose, Stage, TaskState
from shortlist.store.tasks import TaskRow

SKIPS_TO_ABANDON = 3
PRACTICE_TRIES = 2


def submit(service: Service, token: str, sent: Sequence[Answer]) -> Receipts:
    """Store a worker's answers, all in one transaction, and say what became of each."""
    with shift_of(service, token) as shift:
        receipts = enter(shift, sent)
        reason = reason_to_block(shift)
        # Two last answers at once may each miss the other here. The sweeper then closes the round.
        was_last = shift.is_open(shift.worker.round) and shift.queue.is_empty()
    if reason:
        voiding.block_automatically(service, shift.worker, reason)
    elif was_last:
        closing.close_if_finished(service, shift.worker.job_id)
    return Receipts(results=receipts)


def enter(shift: Shift, sent: Sequence[Answer]) -> list[Receipt]:
    values = [_value(shift, answer, index) for index, answer in enumerate(sent)]
    numbers = [shift.number_of(answer.task) for answer in sent]
    # For a client that does not time its tasks: the time since its last call, shared out.
    pace = (shift.now - shift.worker.seen_at) / max(len(sent), 1)
    ledger = _Ledger(shift, [number for number in numbers if number is not None], pace)
    receipts = [ledger.enter(*entry) for entry in zip(numbers, sent, values, strict=True)]
    ledger.write()
    return receipts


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


def reason_to_block(shift: Shift) -> str | None:
    if not shift.rules.auto_block or shift.worker.stage != Stage.WORKING:
        return None
    return trust.reason_to_block(
        *(shift.counter(name) for name in ("checks_passed", "checks_failed", "lefts", "rights"))
    )


class _Ledger:
    """Judges answers against their locked tasks, then writes them with a few statements."""

    def __init__(self, shift: Shift, numbers: list[int], pace: float) -> None:
        connection, job_id, worker_id = shift.connection, shift.worker.job_id, shift.worker.id
        self._shift = shift
        self._pace = pace
        self._leases = leases.lock_tasks(connection, job_id, numbers, worker_id)
        self._tasks = {number: own.task for number, own in self._leases.items()}
        known = [task.number for task in self._tasks.values() if task.purpose != Purpose.SCORED]
        self._keys = known_tasks.keys(connection, job_id, known)
        self._given: defaultdict[int, list[AnswerRow]] = defaultdict(list)
        # Every stored answer ended a lease, so most requests have none to look up.
        ended = [number for number, own in self._leases.items() if own.ended]
        for row in answers.own(connection, job_id, ended, worker_id):
            self._given[row.task].append(row)
        self._new: list[AnswerRow] = []

    def enter(self, number: int | None, answer: Answer, value: float | None) -> Receipt:
        if number is None or number not in self._tasks:
            return Receipt(task=answer.task, status="unknown")
        task, given = self._tasks[number], self._given[number]
        if answer.attempt <= len(given) or (given and AnswerStatus(given[-1].status).stands):
            row = given[min(answer.attempt, len(given)) - 1]
            if row.value != value:
                return Receipt(task=answer.task, status="conflict")
            return self._receipt(answer, task, row, "duplicate")
        is_late = task.state != TaskState.OPEN or not self._shift.is_open(task.round)
        if not self._leases[number].was_leased or answer.attempt > len(given) + 1:
            return Receipt(task=answer.task, status="late" if is_late else "unknown")
        worker, now = self._shift.worker, self._shift.now
        is_late |= Stage(worker.stage).is_barred
        status = AnswerStatus.LATE if is_late else self._grade(task, answer, value)
        seconds = self._pace if answer.seconds is None else answer.seconds
        row = AnswerRow(
            worker.job_id, number, worker.id, answer.attempt, task.pair, value, status, seconds, now
        )
        given.append(row)
        self._new.append(row)
        return self._receipt(answer, task, row, "accepted")

    def write(self) -> None:
        shift, new = self._shift, self._new
        connection, job_id = shift.connection, shift.worker.job_id
        answers.add(connection, new)
        counted = [row.task for row in new if row.status == AnswerStatus.COUNTED]
        tasks.settle(connection, job_id, counted, TaskState.ANSWERED)
        tally: Counter[str] = Counter()
        for row in new:
            task = self._tasks[row.task]
            if task.purpose == Purpose.PRACTICE:
                self._follow_practice(row)
            else:
                tally.update(shift.counters_of(row))
            if task.purpose == Purpose.SCORED and row.status == AnswerStatus.SKIPPED:
                self._skip(task)
        shift.add_to_counters(tally)
        ended = [live for row in new if (live := self._leases[row.task].live)]
        leases.end(connection, ended, LeaseEnd.ANSWERED, shift.now)

    def _grade(self, task: TaskRow, answer: Answer, value: float | None) -> AnswerStatus:
        is_practice = task.purpose == Purpose.PRACTICE
        # Practice cannot be passed by skipping it, unless it could not be shown.
        if value is None and (answer.failed or not is_practice):
            return AnswerStatus.SKIPPED
        if task.purpose == Purpose.SCORED:
            return AnswerStatus.COUNTED
        key = self._keys[task.number]
        if value is not None and key.low <= value <= key.high:
            return AnswerStatus.PASSED
        has_another_try = is_practice and answer.attempt < PRACTICE_TRIES
        return AnswerStatus.RETRIED if has_another_try else AnswerStatus.FAILED

    def _receipt(self, answer: Answer, task: TaskRow, row: AnswerRow, status: str) -> Receipt:
        # Even when repeated: `duplicate` would tell a client that lost the reply that it counts.
        if row.status == AnswerStatus.LATE:
            return Receipt(task=answer.task, status="late")
        feedback = None
        if task.purpose == Purpose.PRACTICE and row.status != AnswerStatus.SKIPPED:
            feedback = Feedback(
                correct=row.status == AnswerStatus.PASSED,
                try_again=row.status == AnswerStatus.RETRIED,
                explanation=self._keys[task.number].explanation,
            )
        return Receipt(task=answer.task, status=status, feedback=feedback)

    def _follow_practice(self, row: AnswerRow) -> None:
        if row.status == AnswerStatus.FAILED:
            self._shift.changes["stage"] = Stage.FAILED_PRACTICE
        elif row.status in (AnswerStatus.PASSED, AnswerStatus.SKIPPED):
            self._shift.changes["practised"] = row.task

    def _skip(self, task: TaskRow) -> None:
        connection, worker = self._shift.connection, self._shift.worker
        tasks.change(connection, worker.job_id, [task.number], skips=task.skips + 1)
        if task.skips + 1 >= SKIPS_TO_ABANDON:
            tasks.settle(connection, worker.job_id, [task.number], TaskState.ABANDONED)
        elif task.holder_id == worker.id:
            tasks.release(connection, worker.job_id, [task.number])

"""Taking an answer back."""

from shortlist.errors import ConflictError, NotFoundError
from shortlist.jobs.service import Service
from shortlist.jobs.shifts import Shift, shift_of
from shortlist.schemas.work import Task
from shortlist.store import answers, leases, tasks
from shortlist.store.states import AnswerStatus, TaskState


def undo(service: Service, token: str, public_id: str, attempt: int | None = None) -> Task:
    """Withdraw the worker's answer or skip, and lease its task to them again.

    Naming the `attempt` makes a delayed retry harmless: it cannot undo a newer answer.
    """
    with shift_of(service, token) as shift:
        connection, worker = shift.connection, shift.worker
        number = shift.number_of(public_id)
        given = answers.own(connection, worker.job_id, [number], worker.id) if number else []
        if not given:
            raise NotFoundError("You have no answer to this task.", field="task")
        answer = given[-1]
        task = tasks.lock(connection, worker.job_id, [answer.task])[answer.task]
        if not shift.is_open(task.round):
            raise ConflictError(f"Round {task.round} has closed, so its answers are final.")
        if attempt not in (None, answer.attempt):
            raise ConflictError(f"Your latest answer is attempt {answer.attempt}.", field="attempt")
        if answer.status == AnswerStatus.UNDONE:
            until = task.available_at if task.holder_id == worker.id else None
            return shift.show({task.number: until or shift.now})[0]
        if answer.status != AnswerStatus.COUNTED and not _skip_can_return(shift, answer, task):
            raise ConflictError("This task has gone to someone else, so there is nothing to undo.")
        answers.undo(connection, answer, shift.now)
        was_skip = answer.status == AnswerStatus.SKIPPED
        until = shift.now + shift.rules.lease_seconds
        tasks.change(
            connection,
            worker.job_id,
            [task.number],
            state=TaskState.OPEN,
            holder_id=worker.id,
            available_at=until,
            skips=task.skips - was_skip,
        )
        leases.record(connection, worker.job_id, [task.number], shift.now)
        shift.changes["answered"] = worker.answered - (not was_skip)
        return shift.show({task.number: until})[0]


def _skip_can_return(shift: Shift, answer: answers.AnswerRow, task: tasks.TaskRow) -> bool:
    is_taken = task.state == TaskState.ANSWERED or (task.available_at or 0) > shift.now
    return answer.status == AnswerStatus.SKIPPED and not is_taken

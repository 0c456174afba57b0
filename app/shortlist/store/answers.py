"""Answers. None is ever removed: one that stops counting only changes its status."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, func, select, update

from shortlist.store.database import bulk_insert
from shortlist.store.states import AnswerStatus
from shortlist.store.tables.base import inline
from shortlist.store.tables.work import answers, tasks, workers


class AnswerRow(NamedTuple):
    job_id: int
    task: int
    worker_id: int
    attempt: int
    pair: int
    value: float | None
    status: str
    seconds: float | None
    answered_at: float


_OWN = select(answers.c[AnswerRow._fields]).where(
    answers.c.job_id == bindparam("job"),
    answers.c.task.in_(bindparam("numbers")),
    answers.c.worker_id == bindparam("worker"),
)

_COUNTED = (
    (answers.c.job_id == bindparam("job"))
    & (answers.c.task >= bindparam("start"))
    & (answers.c.task < bindparam("stop"))
    & (answers.c.status == inline(AnswerStatus.COUNTED))
)
_IN_SPAN = (
    (tasks.c.job_id == bindparam("job"))
    & (tasks.c.number >= bindparam("start"))
    & (tasks.c.number < bindparam("stop"))
)
_FOR_TASK = _COUNTED & (answers.c.task == tasks.c.number)

_OUTCOMES = (
    select(tasks.c["left_item", "right_item", "candidate"], answers.c["value", "worker_id"])
    .join_from(tasks, answers, _FOR_TASK, isouter=True)
    .where(_IN_SPAN)
    .order_by(tasks.c.number)
)
_EXPORT = (
    select(
        tasks.c["number", "round", "left_item", "right_item", "candidate"],
        answers.c["value", "answered_at"],
        workers.c.public_id,
    )
    .join_from(tasks, answers, _FOR_TASK)
    .join(workers, workers.c.id == answers.c.worker_id)
    .where(_IN_SPAN)
    .order_by(tasks.c.number)
)


def add(connection: Connection, rows: Sequence[AnswerRow]) -> None:
    if rows:
        bulk_insert(connection, answers, AnswerRow._fields, rows)


def own(connection: Connection, job_id: int, numbers: list[int], worker: int) -> list[AnswerRow]:
    """Everything that the worker has sent for these tasks, in the order of their attempts."""
    rows = connection.execute(_OWN, {"job": job_id, "numbers": numbers, "worker": worker})
    return sorted(AnswerRow(*row) for row in rows)


def undo(connection: Connection, answer: AnswerRow, now: float) -> None:
    key = [column == getattr(answer, column.name) for column in answers.primary_key]
    connection.execute(
        update(answers).where(*key).values(status=AnswerStatus.UNDONE, withdrawn_at=now)
    )


def count(connection: Connection, job_id: int, span: range, since: float = 0) -> int:
    statement = select(func.count()).where(_COUNTED)
    if since:
        statement = statement.where(answers.c.answered_at >= since)
    return int(connection.execute(statement, _scope(job_id, span)).scalar_one())


def outcomes(connection: Connection, job_id: int, span: range) -> list[tuple[Any, ...]]:
    """Left, right, candidate, value and worker of each task; the last two None with no vote."""
    return [tuple(row) for row in connection.execute(_OUTCOMES, _scope(job_id, span)).all()]


def for_export(connection: Connection, job_id: int, span: range) -> Sequence[Row[Any]]:
    return connection.execute(_EXPORT, _scope(job_id, span)).all()


def _scope(job_id: int, span: range) -> dict[str, int]:
    return {"job": job_id, "start": span.start, "stop": span.stop}

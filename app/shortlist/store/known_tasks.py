"""Check and practice tasks. They belong to no round, stay open, and go to every worker."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, insert, select

from shortlist.store.states import Purpose, TaskState
from shortlist.store.tables.oversight import answer_keys
from shortlist.store.tables.work import tasks
from shortlist.store.tasks import Offer, is_new_to_worker, without_items

NO_ROUND = 0
FIRST_NUMBER = 2**39
"""Far past any round's tasks, which are numbered from 1."""


class AnswerKey(NamedTuple):
    low: float
    high: float
    explanation: str


class KnownRow(NamedTuple):
    purpose: Purpose
    left_item: int
    right_item: int
    pair: int
    key: AnswerKey


_KNOWN = (
    select(tasks.c.number, tasks.c.pair)
    .where(
        tasks.c.job_id == bindparam("job"),
        tasks.c.number > bindparam("after"),
        tasks.c.purpose == bindparam("purpose"),
        tasks.c.state != TaskState.WITHDRAWN,
    )
    .order_by(tasks.c.number)
)


def add(connection: Connection, job_id: int, rows: Sequence[KnownRow]) -> None:
    numbered = list(enumerate(rows, FIRST_NUMBER))
    shared = {"job_id": job_id, "round": NO_ROUND, "candidate": 0}
    columns = KnownRow._fields[:-1]
    connection.execute(
        insert(tasks),
        [shared | dict(zip(columns, row, strict=False), number=number) for number, row in numbered],
    )
    connection.execute(
        insert(answer_keys),
        [{"job_id": job_id, "task": number, **row.key._asdict()} for number, row in numbered],
    )


def next_practice(connection: Connection, job_id: int, after: int) -> int | None:
    values = {"job": job_id, "after": max(after, FIRST_NUMBER - 1), "purpose": Purpose.PRACTICE}
    return connection.scalars(_KNOWN.limit(1), values).first()


def new_checks(
    connection: Connection, job_id: int, worker: int, own_items: Collection[int]
) -> list[Offer]:
    """Checks on pairs that the worker has not met, each in both orders."""
    statement = _KNOWN.where(is_new_to_worker(tasks.c.pair), *without_items(own_items))
    values = {"job": job_id, "after": FIRST_NUMBER - 1, "purpose": Purpose.CHECK, "worker": worker}
    return [Offer(*row) for row in connection.execute(statement, values)]


def keys(connection: Connection, job_id: int, numbers: Sequence[int]) -> dict[int, AnswerKey]:
    if not numbers:
        return {}
    statement = select(*answer_keys.c[("task", *AnswerKey._fields)]).where(
        answer_keys.c.job_id == job_id, answer_keys.c.task.in_(numbers)
    )
    return {row[0]: AnswerKey(*row[1:]) for row in connection.execute(statement)}

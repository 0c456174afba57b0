"""A job's answers as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from sqlalchemy import Row

from shortlist.jobs.history import spans
from shortlist.jobs.identifiers import task_id
from shortlist.jobs.ownership import reading
from shortlist.jobs.service import Service, moment
from shortlist.ranking.history import Candidate
from shortlist.schemas.work import VALUES
from shortlist.store import answers, items, rounds
from shortlist.store.jobs import JobRow

_COLUMNS = ("round", "task", "worker", "left", "right", "winner", "candidate", "answered_at")
_RATING_COLUMNS = ("item", "rating")
_WINNERS = {value: choice for choice, value in VALUES.items()}
_CANDIDATES = {side.value: side.name.lower() for side in Candidate}
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@]")
_PLAIN_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")


def answers_csv(service: Service, requester: int, job_id: str) -> Iterator[str]:
    """One row per counted answer, a piece at a time. Refuses before the first piece."""
    with reading(service, requester, job_id) as (connection, job):
        ids = [as_text(item_id) for item_id in items.ids(connection, job.id)]
        numbers = range(1, rounds.get(connection, job.id, job.round).task_numbers.stop)

    def pieces() -> Iterator[str]:
        yield csv_lines([_COLUMNS + _RATING_COLUMNS if job.scale else _COLUMNS])
        for span in spans(numbers):
            with service.database.read() as connection:
                rows = answers.for_export(connection, job.id, span)
            yield csv_lines(_cells(job, ids, row) for row in rows)

    return pieces()


def as_text(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) and not _PLAIN_NUMBER.fullmatch(cell) else cell


def csv_lines(rows: Iterable[Sequence[object]]) -> str:
    lines = io.StringIO()
    csv.writer(lines).writerows(rows)
    return lines.getvalue()


def _cells(job: JobRow, ids: Sequence[str], row: Row[Any]) -> Sequence[object]:
    number, round_number, left, right, candidate, value, answered_at, worker = row
    who = (round_number, task_id(job.task_key, number), worker)
    when = moment(answered_at).isoformat(timespec="milliseconds")
    if job.scale:
        return (*who, "", "", "", "", when, ids[left], int(value) if value.is_integer() else value)
    return (*who, ids[left], ids[right], _WINNERS[value], _CANDIDATES[candidate], when)

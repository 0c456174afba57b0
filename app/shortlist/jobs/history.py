"""Reading a job back into the form that strategies take."""

from collections.abc import Iterator

import numpy as np

from shortlist.jobs.earlier import as_answers
from shortlist.jobs.service import Service
from shortlist.ranking.history import Answers, Batch, ClosedRound, Decision, History
from shortlist.ranking.plan import Plan
from shortlist.store import answers, items, revisions, rounds
from shortlist.store.jobs import JobRow
from shortlist.store.rounds import RoundRow

SPAN_TASKS = 10_000


def load_history(service: Service, job: JobRow) -> History:
    """Every round that has opened, the latest with the answers that it has so far."""
    with service.database.read() as connection:
        plan = Plan.model_validate(revisions.get(connection, job.id, job.revision).plan)
        earlier = items.earlier(connection, job.id)
        opened = [
            (row, rounds.decision(connection, job.id, row.number))
            for row in rounds.of_job(connection, job.id)
            if row.opened_at is not None and row.number <= job.round
        ]
    seen = [
        ClosedRound(_answers(service, row), Decision.model_validate(decision) if decision else None)
        for row, decision in opened
    ]
    return History(plan, job.seed, seen, as_answers(earlier) if earlier else None)


def spans(numbers: range) -> Iterator[range]:
    """Pieces small enough to read without holding a connection, or much memory, for long."""
    return (numbers[start : start + SPAN_TASKS] for start in range(0, len(numbers), SPAN_TASKS))


def _answers(service: Service, row: RoundRow) -> Answers:
    pieces = []
    for span in spans(row.task_numbers):
        with service.database.read() as connection:
            outcomes = answers.outcomes(connection, row.job_id, span)
        # As floats, because NumPy reads None as NaN.
        pieces.append(np.array(outcomes, dtype=np.float64).reshape(-1, 5))
    left, right, candidate, values, workers = np.concatenate(pieces).T
    batch = Batch(left.astype(np.int32), right.astype(np.int32), candidate.astype(np.int8))
    return Answers(batch, values.copy(), np.nan_to_num(workers, nan=-1).astype(np.int32))

"""Closing a round: first it stops taking answers, then the strategy decides what follows.

Each half is one guarded transition, so it happens exactly once however many processes try, and
whichever of them dies in between.
"""

from typing import Any

from sqlalchemy import Connection

from shortlist.jobs import opening
from shortlist.jobs.history import load_history
from shortlist.jobs.presence import active_workers
from shortlist.jobs.service import Service
from shortlist.ranking import engine
from shortlist.ranking.history import Batch
from shortlist.ranking.quote import revised_recall
from shortlist.store import answers, jobs, revisions, rounds, tasks
from shortlist.store.database import lock_job
from shortlist.store.jobs import JobRow
from shortlist.store.rounds import RoundRow
from shortlist.store.states import JobStatus, RoundStatus, TaskState

REHEARSAL_NOTE = "This was a rehearsal: a simulated crowd with invented tastes gave every answer."


def close_if_finished(service: Service, job_id: int) -> bool:
    """Stop the job's round if no task is left that anyone would answer. Whether it stopped."""
    with service.database.write() as connection:
        lock_job(connection, job_id)
        job = jobs.get(connection, job_id)
        if job is None:
            return False
        current = rounds.get(connection, job_id, job.round)
        if current.status != RoundStatus.OPEN:
            return False
        queue = tasks.Queue(connection, job_id, job.round, service.clock())
        if active := [worker.id for worker in active_workers(connection, job, queue.now)]:
            tasks.settle(connection, job_id, queue.skipped_by_all(active), TaskState.ABANDONED)
        if not queue.is_empty():
            return False
        stop(service, connection, current, closed_by="answers")
    service.work_is_due.set()
    return True


def stop(
    service: Service,
    connection: Connection,
    current: RoundRow,
    closed_by: str,
    status: RoundStatus = RoundStatus.CLOSING,
) -> None:
    """From here on, answers are late. The caller holds the job's lock."""
    rounds.move(
        connection,
        current,
        status,
        answered=answers.count(connection, current.job_id, current.task_numbers),
        closed_at=service.clock(),
        closed_by=closed_by,
    )


def decide(service: Service, job: JobRow, current: RoundRow) -> None:
    """Run the strategy, holding no lock, and store its decision with the next round or result."""
    history = load_history(service, job)
    step = engine.step(history)
    if step.decision is None:
        return  # Another process got here first.
    following = step.following
    outcome: opening.Drawn | dict[str, Any]
    if isinstance(following, Batch):
        outcome = opening.pack(history, following, current.task_numbers.stop)
    else:
        if job.is_rehearsal:
            following.notes.insert(0, REHEARSAL_NOTE)
        outcome = following.model_dump(mode="json")
    decision = step.decision.model_dump(mode="json")
    recall = revised_recall(history).model_dump()
    with service.database.write() as connection:
        lock_job(connection, job.id)
        if not rounds.move(
            connection, current, RoundStatus.CLOSED, decision=decision, recall=recall
        ):
            return
        if isinstance(outcome, opening.Drawn):
            opening.begin(service, connection, job, outcome)
        else:
            revisions.set_result(connection, job.id, job.revision, outcome)
            jobs.change(connection, job.id, status=JobStatus.DONE, finished_at=service.clock())

"""Opening a round: from a drawn batch to tasks that workers can lease.

The batch is stored at once, in compact chunks. Each chunk then becomes tasks in a short
transaction of its own, so other requests carry on, and any process can resume after a crash.
"""

import io
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from sqlalchemy import Connection

from shortlist.jobs.service import Service
from shortlist.ranking.history import Batch, Candidate, History
from shortlist.store import jobs, rounds, tasks
from shortlist.store.database import give_way, lock_job
from shortlist.store.jobs import JobRow
from shortlist.store.rounds import Chunk, RoundRow
from shortlist.store.states import RoundStatus

CHUNK_TASKS = 5_000


@dataclass(frozen=True)
class Drawn:
    number: int
    candidates: int
    tasks: int
    chunks: list[Chunk]


def pack(history: History, batch: Batch, first_task: int) -> Drawn:
    """Prepare the round that follows `history`. Slow for a large batch, so hold no lock."""
    number = len(history.rounds) + 1
    columns = np.stack([batch.left, batch.right, batch.candidate]).astype(np.int32)
    chunks = []
    for start in range(0, len(batch), CHUNK_TASKS):
        arrays = io.BytesIO()
        np.save(arrays, columns[:, start : start + CHUNK_TASKS], allow_pickle=False)
        chunks.append(Chunk(number, first_task + start, arrays.getvalue()))
    candidates = np.zeros(history.plan.n_items, dtype=bool)
    candidates[batch.left[batch.candidate != Candidate.RIGHT]] = True
    candidates[batch.right[batch.candidate != Candidate.LEFT]] = True
    return Drawn(number, int(candidates.sum()), len(batch), chunks)


def begin(service: Service, connection: Connection, job: JobRow, drawn: Drawn) -> None:
    """Make `drawn` the job's round: open if it is small, and otherwise left to the sweeper."""
    new = rounds.add(
        connection,
        job.id,
        drawn.number,
        revision=job.revision,
        candidates=drawn.candidates,
        first_task=drawn.chunks[0].first_task,
        tasks=drawn.tasks,
    )
    jobs.change(connection, job.id, round=drawn.number)
    if len(drawn.chunks) == 1:
        _write_tasks(connection, job, drawn.chunks[0])
        _open(service, connection, new)
    else:
        rounds.add_chunks(connection, job.id, drawn.chunks)


def carry_on(service: Service, job: JobRow, current: RoundRow) -> bool:
    """Write one more chunk, or open the round if none is left. Whether there is more to do."""
    with service.database.write() as connection:
        chunk = rounds.take_chunk(connection, job.id)
        if chunk is None:
            lock_job(connection, job.id)
            if not rounds.has_chunks(connection, job.id):
                _open(service, connection, current)
            return False
        _write_tasks(connection, job, chunk)
    give_way()
    return True


def _open(service: Service, connection: Connection, current: RoundRow) -> None:
    rounds.move(connection, current, RoundStatus.OPEN, opened_at=service.clock())


def _write_tasks(connection: Connection, job: JobRow, chunk: Chunk) -> None:
    left, right, candidate = np.load(io.BytesIO(chunk.arrays)).astype(np.int64)
    # One number for a pair in either order. In a rate job, the "pair" is the item alone.
    pair = np.maximum(left, right) * (job.n_items + 1) + np.minimum(left, right) + 1
    numbers = range(chunk.first_task, chunk.first_task + len(left))
    varying = (column.tolist() for column in (left, right, candidate, pair))
    tasks.add(connection, zip(repeat(job.id), numbers, repeat(chunk.round), *varying, strict=False))

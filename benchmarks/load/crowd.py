"""A thousand workers who keep their connections open and answer at a human pace."""

import asyncio
import random
import time
from collections.abc import AsyncIterator
from datetime import datetime

import numpy as np

from benchmarks.load.callers import answer, ask, job_body, join, lease, open_job, timed
from benchmarks.rig.databases import NewDatabase
from benchmarks.rig.servers import Server
from benchmarks.rig.wire import Wire

WORKERS = 1000
PACE_SECONDS = 5
LEASED = 1
TASKS = 14_000


async def crowd(new_database: NewDatabase) -> AsyncIterator[str]:
    """Each takes one task at a time, which makes the most requests, and obeys `retry_after`."""
    seconds: list[float] = []
    ends: list[float] = []

    async def work(worker: Wire, dice: random.Random) -> None:
        await asyncio.sleep(dice.uniform(0, PACE_SECONDS))
        async with worker:
            while (reply := await timed(lease(worker, LEASED), seconds))["state"] != "done":
                ends.append(time.time())
                await asyncio.sleep(reply["retry_after"])
                for task in reply["tasks"]:
                    await asyncio.sleep(PACE_SECONDS * dice.uniform(0.5, 1.5))
                    await timed(answer(worker, [task]), seconds)
                    ends.append(time.time())
            ends.append(time.time())

    async with Server.on(new_database()).running() as server:
        job = await open_job(server, job_body(500, strategy="contenders", budget=TASKS, rounds=2))
        workers = [await join(server, job) for _ in range(WORKERS)]
        outcomes = await asyncio.gather(
            *(work(worker, random.Random(seed)) for seed, worker in enumerate(workers)),
            return_exceptions=True,
        )
        rounds = (await ask(server, "GET", f"/jobs/{job['id']}/rounds"))["data"]

    changes = np.array([_timestamp(later["opened_at"]) for later in rounds[1:]])
    is_near = (np.abs(np.array(ends)[:, None] - changes) <= PACE_SECONDS).any(axis=1)
    errors = sum(outcome is not None for outcome in outcomes)
    yield f"{len(rounds)} rounds, {errors} workers met an error.\n"
    yield "| Requests | Count | p50 ms | p99 ms | Slowest ms |\n|---|---|---|---|---|"
    every = np.array(seconds) * 1000
    for name, some in (("All", every), ("Within 5 s of a change of round", every[is_near])):
        figures = " | ".join(f"{ms:,.0f}" for ms in np.percentile(some, [50, 99, 100]))
        yield f"| {name} | {len(some):,} | {figures} |"


def _timestamp(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()

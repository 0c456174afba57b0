"""Answers a second, as a ratio to the requests a second of an empty route."""

import asyncio
import statistics
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from itertools import product

import uvicorn
from fastapi import FastAPI

from benchmarks.load.callers import answer, job_body, join, lease, open_job
from benchmarks.rig.databases import NewDatabase
from benchmarks.rig.servers import Server
from benchmarks.rig.wire import Wire

WORKERS = 32
LEASED = 20
TASKS = 200_000
PASSES = 3
WARM_UP_SECONDS, SECONDS = 1, 3

Count = Callable[[int], None]
Loop = Callable[[Wire, Count], Awaitable[None]]


async def throughput(new_database: NewDatabase) -> AsyncIterator[str]:
    yield "| Items | Sent at a time | Answers a second | Empty POSTs a second | Ratio (range) |"
    yield "|---|---|---|---|---|"
    async with Server(_serve_nothing).running() as empty:
        for n_items, sent in product((1000, 20), (LEASED, 1)):
            async with Server.on(new_database()).running() as server:
                settings = {"strategy": "uniform", "budget": TASKS, "rounds": 1}
                job = await open_job(server, job_body(n_items, **settings))
                workers = [await join(server, job) for _ in range(WORKERS)]
                idlers = [Wire(empty.port) for _ in range(WORKERS)]
                # In turns, so that whatever else the machine does falls on both.
                passes = [
                    (await rate(workers, working(sent)), await rate(idlers, _post_nothing))
                    for _ in range(PASSES)
                ]
            ours, theirs = (statistics.median(rates) for rates in zip(*passes, strict=True))
            ratios = [answers / posts for answers, posts in passes]
            spread = f"{statistics.median(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f})"
            yield f"| {n_items:,} | {sent} | {ours:,.0f} | {theirs:,.0f} | {spread} |"


def working(sent: int) -> Loop:
    async def work(worker: Wire, count: Count) -> None:
        tasks = (await lease(worker, LEASED))["tasks"]
        for start in range(0, len(tasks), sent):
            await answer(worker, some := tasks[start : start + sent])
            count(len(some))

    return work


async def rate(wires: Sequence[Wire], loop: Loop) -> float:
    """What the loops count in a second, each running on its wire with no pause."""
    start = time.perf_counter() + WARM_UP_SECONDS
    stop, total = start + SECONDS, 0

    def count(amount: int) -> None:
        nonlocal total
        total += amount * (start <= time.perf_counter() < stop)

    async def repeat(wire: Wire) -> None:
        async with wire:
            while time.perf_counter() < stop:
                await loop(wire, count)

    await asyncio.gather(*map(repeat, wires))
    return total / SECONDS


async def _post_nothing(wire: Wire, count: Count) -> None:
    await wire.call("POST", "/nothing")
    count(1)


def _serve_nothing(port: int) -> None:
    app = FastAPI()

    @app.post("/nothing")
    async def do_nothing() -> None:
        return None

    uvicorn.run(
        app, port=port, loop="uvloop", http="httptools", log_level="warning", access_log=False
    )

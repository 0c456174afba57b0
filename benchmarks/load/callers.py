"""A requester and workers, over the public routes."""

import asyncio
import time
from collections.abc import Awaitable, Sequence
from typing import Any, TypeVar

from benchmarks.rig.servers import API_KEY, Server
from benchmarks.rig.wire import Wire

Json = dict[str, Any]
Outcome = TypeVar("Outcome")


def job_body(n_items: int, **settings: object) -> Json:
    """Items are as long as a caption, and the lower number is the better."""
    filler = "is one of the entries that the crowd is asked to judge"
    items = [{"id": f"id-{number}", "text": f"{number} {filler}"} for number in range(n_items)]
    common = {"title": "Load", "question": "Which is better?", "k": 5, "seed": 1}
    return {**common, "items": items, **settings}


async def ask(server: Server, method: str, path: str, body: object = None) -> Any:
    async with Wire(server.port, API_KEY) as wire:
        return await wire.call(method, f"/v1{path}", body)


async def open_job(server: Server, body: Json) -> Json:
    """Create a job, and wait until its first round is open."""
    job: Json = await ask(server, "POST", "/jobs", body)
    while job["round"]["status"] == "opening":
        await asyncio.sleep(0.1)
        job = await ask(server, "GET", f"/jobs/{job['id']}")
    return job


async def join(server: Server, job: Json) -> Wire:
    wire = Wire(server.port)
    wire.secret = (await wire.call("POST", "/v1/workers", {"join_code": job["join_code"]}))["token"]
    return wire


async def lease(worker: Wire, count: int) -> Json:
    reply: Json = await worker.call("POST", "/v1/leases", {"count": count})
    return reply


async def answer(worker: Wire, tasks: Sequence[Json]) -> None:
    answers = [{"task": task["id"], "choice": better_side(task)} for task in tasks]
    reply = await worker.call("POST", "/v1/answers", {"answers": answers})
    if refused := [each for each in reply["results"] if each["status"] != "accepted"]:
        raise RuntimeError(f"Answers were not accepted: {refused}")


async def timed(work: Awaitable[Outcome], seconds: list[float]) -> Outcome:
    """Do `work`, and add the time that it took to `seconds`."""
    started = time.perf_counter()
    outcome = await work
    seconds.append(time.perf_counter() - started)
    return outcome


def better_side(task: Json) -> str:
    left, right = (int(task[side]["text"].split()[0]) for side in ("left", "right"))
    return "left" if left < right else "right"

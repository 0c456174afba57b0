"""The workers' routes."""

import asyncio
from collections.abc import Callable
from typing import Annotated, TypeVar, TypeVarTuple

from fastapi import APIRouter, Query, Request

from shortlist.api.dependencies import Id, WorkerToken
from shortlist.jobs import answering, joining, leasing, undoing
from shortlist.jobs.service import Service
from shortlist.schemas.work import (
    AnswersRequest,
    Briefing,
    ConsentRequest,
    HandedBack,
    JoinRequest,
    LeaseRequest,
    Leases,
    NewWorker,
    Receipts,
    Task,
)

Arguments = TypeVarTuple("Arguments")
Reply = TypeVar("Reply")

router = APIRouter(tags=["Workers"])


@router.post("/leases", response_model_exclude_none=True)
async def lease_tasks(
    request: Request, token: WorkerToken, body: LeaseRequest | None = None
) -> Leases:
    """Take tasks. Your own live leases come back first, so a retry strands nothing."""
    return await _run(request, leasing.lease, token, body or LeaseRequest())


@router.post("/answers", response_model_exclude_none=True)
async def send_answers(request: Request, token: WorkerToken, body: AnswersRequest) -> Receipts:
    """Every answer is committed before the reply, and sending it again is safe."""
    return await _run(request, answering.submit, token, body.answers)


@router.delete("/answers/{task}", response_model_exclude_none=True)
async def undo_answer(
    request: Request,
    token: WorkerToken,
    task: Id,
    attempt: Annotated[int | None, Query(ge=1, description="The attempt to undo.")] = None,
) -> Task:
    """Undo your answer while its round is open. Answer again with the task's new `attempt`."""
    return await _run(request, undoing.undo, token, task, attempt)


@router.delete("/leases")
async def hand_back_all(request: Request, token: WorkerToken) -> HandedBack:
    return await _run(request, leasing.hand_back, token)


@router.delete("/leases/{task}")
async def hand_back(request: Request, token: WorkerToken, task: Id) -> HandedBack:
    return await _run(request, leasing.hand_back, token, task)


@router.post("/workers", status_code=201)
async def join_job(request: Request, body: JoinRequest) -> NewWorker:
    """Needs no key. The token is for this job only, and is shown once."""
    return await _run(request, joining.join, body)


@router.get("/workers/me")
async def get_briefing(request: Request, token: WorkerToken) -> Briefing:
    return await _run(request, joining.briefing, token)


@router.post("/workers/me/consent")
async def give_consent(request: Request, token: WorkerToken, body: ConsentRequest) -> Briefing:
    """Agree to the job's consent text, or decline it."""
    return await _run(request, joining.consent, token, body.agree)


async def _run(
    request: Request, operation: Callable[[Service, *Arguments], Reply], *arguments: *Arguments
) -> Reply:
    """Workers queue for a few threads of their own; more would only fight over the database."""
    state = request.app.state
    loop = asyncio.get_running_loop()
    return await loop.run_in_executor(state.worker_threads, operation, state.service, *arguments)

"""The requesters' routes that store nothing and cost nothing."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.concurrency import run_in_threadpool

from shortlist import files
from shortlist.api.dependencies import Requester, TheService
from shortlist.api.large_bodies import Unchecked, checked
from shortlist.jobs import earlier, planning
from shortlist.ranking.result import Result
from shortlist.schemas.jobs import Curve, CurveRequest, Plan, PlanRequest, RankingRequest

router = APIRouter(tags=["Planning"])

FILE_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


@router.post("/plans")
def make_plan(service: TheService, _: Requester, body: PlanRequest) -> Plan:
    """Show every round of a job of any size, before anything is spent."""
    return planning.price(body, service.config.max_tasks)


@router.post("/plans/curve")
def draw_curve(_: Requester, body: CurveRequest) -> Curve:
    """Expected recall at a range of budgets, for each strategy."""
    return planning.curve(body)


@router.post("/rankings")
def rank_earlier(_: Requester, body: Unchecked[RankingRequest]) -> Result[str]:
    """Rank items from comparisons that you already have."""
    return earlier.rank(checked(RankingRequest, body))


@router.post("/items/parse", openapi_extra=FILE_BODY)
async def parse_items(
    request: Request,
    _: Requester,
    filename: Annotated[str, Query(description="Gives the type. Without it: pasted text.")] = "",
    id_column: str | None = None,
    text_column: str | None = None,
    header: Annotated[bool | None, Query(description="Whether a row names the columns.")] = None,
) -> files.ParsedItems:
    """Read the bytes of a file as items, ready for a job."""
    data = await request.body()
    return await run_in_threadpool(
        files.parse_items, data, filename, id_column, text_column, header
    )

"""What requesters send and get."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field, StrictBool, StrictInt

from shortlist.ranking.plan import Guarantee, PlannedRound
from shortlist.ranking.result import Result
from shortlist.ranking.settings import Settings
from shortlist.schemas.base import Name, NotBlank, Prose, Request
from shortlist.schemas.items import Item

MAX_ITEMS = 200_000
MAX_LEASE_SECONDS = 7 * 24 * 3600


class PlanRequest(Settings):
    n_items: StrictInt = Field(ge=2)


class Plan(BaseModel):
    strategy: str
    tasks: int
    """Exact for `aggressive` and `uniform`, a ceiling otherwise."""
    rounds: list[PlannedRound]
    guarantee: Guarantee | None
    warnings: list[str]


class WorkRules(Request):
    """How a job's tasks are handed out and answered."""

    lease_seconds: float = Field(
        default=300,
        ge=1,
        le=MAX_LEASE_SECONDS,
        strict=True,
        description="Too short and slow work is done twice; too long and dropouts hold up a round.",
    )
    repeats: StrictBool = Field(
        default=True, description="Whether a worker may judge a pair again when nothing is new."
    )
    ties: StrictBool = True
    skips: StrictBool = True
    quota: StrictInt | None = Field(
        default=None, ge=1, le=10**9, description="The most answers from one worker."
    )


class JobRequest(Settings, WorkRules):
    title: Name
    question: Annotated[Prose, NotBlank]
    instructions: Prose = ""
    items: list[Item] = Field(min_length=2, max_length=MAX_ITEMS)
    seed: StrictInt | None = Field(default=None, ge=0, le=2**63 - 1)


class Round(BaseModel):
    number: int
    status: str
    """`opening`, `open`, `closing` or `closed`."""
    candidates: int
    tasks: int
    answered: int
    opened_at: datetime | None
    closed_at: datetime | None
    closed_by: str | None
    """`answers`, or `requester` if it was closed early or cancelled."""


class Stall(BaseModel):
    """Why a running job is not moving."""

    reason: Literal["no_workers", "repeats", "quota"] | str
    detail: str


class JobSummary(BaseModel):
    id: str
    title: str
    status: str
    """`running`, `paused`, `done` or `cancelled`."""
    n_items: int
    created_at: datetime
    finished_at: datetime | None


class Job(JobSummary):
    question: str
    instructions: str
    seed: int
    settings: Settings
    rules: WorkRules
    join_code: str
    revision: int
    plan: Plan
    round: Round
    stalled: Stall | None


class CloseRoundRequest(Request):
    round: StrictInt = Field(
        ge=1, le=10**6, description="Named, so that a retry cannot close the next round too."
    )


class JobResult(Result[str]):
    revision: int

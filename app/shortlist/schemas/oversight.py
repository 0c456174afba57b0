"""What requesters send and get when they watch over workers and mend a job."""

from datetime import datetime
from typing import Self

from pydantic import AwareDatetime, BaseModel, Field, JsonValue, StrictInt, model_validator

from shortlist.schemas.base import Name, Prose, Request

MAX_AT_ONCE = 10_000


class Conduct(BaseModel):
    """Measured against the other workers' answers. Null where there are too few to tell."""

    agreement: float | None
    """The share of answers that go the way that the others' do; 0.5 is chance."""
    median_seconds: float | None
    favourite: str | None
    """An item that the worker favours far more than the others do."""


class Worker(BaseModel):
    id: str
    name: str | None
    participant: str | None
    crowd: str
    status: str
    """`consent`, `practice`, `working`, `completed`, `waited`, `no_consent`, `failed_practice`,
    `blocked`, `voided` or `erased`. In a finished job also `left`, gone before their share was
    done, and `not_needed`, recruited but too late for any work."""
    joined_at: datetime
    seen_at: datetime
    consented_at: datetime | None
    answered: int
    checks_passed: int
    checks_failed: int
    left_share: float | None
    """Of the answers that chose a side."""
    waited_seconds: float
    conduct: Conduct | None = None


class JoinMinute(BaseModel):
    start: datetime
    joins: int
    burst: bool
    """Far more joins than in the job's other minutes."""


class Joins(BaseModel):
    minutes: list[JoinMinute]
    """Only those in which someone joined."""


class Invitee(Request):
    name: Name
    own_items: list[Name] = Field(
        default=[], max_length=100, description="Ids of items that this person is never shown."
    )


class InvitationsRequest(Request):
    invitees: list[Invitee] = Field(min_length=1, max_length=MAX_AT_ONCE, fail_fast=True)


class Invitation(BaseModel):
    name: str
    join_code: str
    """Admits one worker, who is the same each time that it is used."""
    own_items: list[str]
    worker: str | None


class Invitations(BaseModel):
    invitations: list[Invitation]


class WorkerSelection(Request):
    """Workers by id, or all who joined in a span of time."""

    workers: list[Name] = Field(default=[], max_length=MAX_AT_ONCE, fail_fast=True)
    joined_between: tuple[AwareDatetime, AwareDatetime] | None = None
    reason: Prose = ""

    @model_validator(mode="after")
    def _selects_one_way(self) -> Self:
        if bool(self.workers) == bool(self.joined_between):
            raise ValueError("give either `workers` or `joined_between`")
        return self


class Blocked(BaseModel):
    workers: list[str]


class Doubt(BaseModel):
    id: str
    round: int
    """The round in which the item left, on answers that no longer count."""


class RepairOffer(BaseModel):
    eliminations: list[Doubt]
    """Those that no longer stand."""
    tasks: int
    """What a repair round would add; 0 if there is nothing to repair."""
    ordered: bool
    """A repair round will follow the current one."""


class Voided(Blocked):
    answers: int
    requeued: int
    repair: RepairOffer


class RepairRequest(Request):
    budget: StrictInt | None = Field(default=None, ge=1, description="By default, the offer's.")


class WithdrawRequest(Request):
    item: Name
    reason: Prose = ""


class EraseRequest(Request):
    worker: Name | None = None
    participant: Name | None = None

    @model_validator(mode="after")
    def _names_one(self) -> Self:
        if (self.worker is None) == (self.participant is None):
            raise ValueError("give either `worker` or `participant`")
        return self


class AuditEntry(BaseModel):
    at: datetime
    actor: str
    """`requester`, or `automatic`."""
    action: str
    details: dict[str, JsonValue]

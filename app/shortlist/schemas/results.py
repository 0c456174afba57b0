"""A result as people read it. Nothing here names a worker, an answer or a way into the job."""

from datetime import datetime

from pydantic import BaseModel

from shortlist.ranking.plan import Guarantee
from shortlist.ranking.result import Standing
from shortlist.schemas.items import ShownItem


class Place(ShownItem, Standing[str]):
    """An item, with where it ended and why."""

    rank: int
    in_top: bool
    too_close_to_call: bool
    reason: str


class Report(BaseModel):
    title: str
    question: str
    rehearsal: bool
    revision: int
    finished_at: datetime | None
    n_items: int
    k: int
    scale: tuple[float, float] | None
    """Null if items were compared, which gives scores from 0 to 1."""
    confidence: float
    tasks: int
    """Answers counted."""
    rounds: int
    workers: int
    """How many gave an answer that counts."""
    verdict: str
    """How sure the result is, in a few words."""
    certainty: str
    """The same in a sentence or two."""
    expected_recall: float | None
    guarantee: Guarantee | None
    notes: list[str]
    methods: str
    """A paragraph for the methods section of a paper."""


class RankedReport(Report):
    ranking: list[Place]


class Share(BaseModel):
    url: str
    """The page. Anyone who has this link can read the result."""
    code: str
    created_at: datetime

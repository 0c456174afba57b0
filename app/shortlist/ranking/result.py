"""What a job found, and how sure it is."""

from typing import Generic, TypeVar

from pydantic import BaseModel

from shortlist.ranking.plan import Guarantee

Id = TypeVar("Id")


class Standing(BaseModel, Generic[Id]):
    id: Id
    score: float
    """The estimated Borda score, or mean rating."""
    low: float
    high: float
    count: int
    left_in_round: int | None
    """The last round in which the item was in play; None for the top k."""
    chance: float | None = None
    """The chance of being in the true top k."""


class Result(BaseModel, Generic[Id]):
    top: list[Id]
    ranking: list[Standing[Id]]
    """Best first: by last round reached, then by score. It begins with `top`."""
    guarantee: Guarantee | None
    tasks: int
    """Answers counted."""
    rounds: int
    notes: list[str] = []
    """What a reader should know, such as why a guarantee was withdrawn."""
    expected_recall: float | None = None
    too_close_to_call: list[Id] = []

"""What a requester chooses about how items are ranked."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

StrategyName = Literal["aggressive", "contenders", "racing", "uniform"]

MAX_ROUNDS = 20


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    k: int = Field(ge=1, description="How many items to pick; fewer than there are items.")
    strategy: StrategyName | Literal["auto"] = "aggressive"
    rounds: int | None = Field(
        default=None, ge=1, le=MAX_ROUNDS, description="The most rounds: 3, or 8 for racing."
    )
    gap: float | None = Field(
        default=None, gt=0, description="A lower bound on the score gap at rank k."
    )
    tolerance: float | None = Field(
        default=None, gt=0, description="How far below the k-th score is still acceptable."
    )
    budget: int | None = Field(default=None, ge=1, description="The most tasks to ask.")
    confidence: float = Field(default=0.95, gt=0, lt=1)
    calibration: Literal["exact", "paper"] = "exact"
    kind: Literal["compare", "rate"] = "compare"
    scale: tuple[float, float] | None = Field(
        default=None, description="The lowest and highest rating of a rate job."
    )

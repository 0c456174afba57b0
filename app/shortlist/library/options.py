"""The keywords that the library's calls share."""

import secrets
from numbers import Integral
from typing import Literal, TypedDict

from shortlist.errors import InvalidInputError
from shortlist.ranking.settings import StrategyName

_SEEDS = 2**63


class Options(TypedDict, total=False):
    """The fields of `Settings` that comparisons and ratings have in common."""

    strategy: StrategyName | Literal["auto"]
    rounds: int | None
    gap: float | None
    tolerance: float | None
    budget: int | None
    confidence: float
    calibration: Literal["exact", "paper"]


def make_seed(seed: int | None) -> int:
    return secrets.randbelow(_SEEDS) if seed is None else whole_number(seed, "seed", least=0)


def whole_number(value: object, field: str, least: int = 1) -> int:
    if not isinstance(value, Integral) or not least <= int(value) < _SEEDS:
        raise InvalidInputError(
            f"{field} must be a whole number from {least} to 2^63 - 1, not {value!r}.", field=field
        )
    return int(value)

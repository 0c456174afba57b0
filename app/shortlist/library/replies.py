"""What a judge says, as the values that strategies count."""

import math
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from shortlist.ranking.history import LEFT_WINS, RIGHT_WINS, TIE, Floats
from shortlist.ranking.settings import Settings

CHOICES = {"left": LEFT_WINS, "right": RIGHT_WINS, "tie": TIE}

_UNREADABLE = math.inf


def read_replies(replies: Sequence[object], settings: Settings) -> tuple[Floats, NDArray[np.bool_]]:
    """Each reply's value, NaN for no vote, and whether it is one that the settings allow."""
    read = _choice if settings.kind == "compare" else _rating
    values = np.array([math.nan if reply is None else read(reply) for reply in replies], float)
    valid = ~np.isinf(values)
    if settings.scale is not None:
        valid &= ~((values < settings.scale[0]) | (values > settings.scale[1]))
    return values, valid


def allowed_replies(settings: Settings) -> str:
    if settings.kind == "compare":
        return '"left", "right", "tie", or None for no vote'
    if settings.scale is None:
        return "a finite number, or None for no vote"
    return f"a number from {settings.scale[0]:g} to {settings.scale[1]:g}, or None for no vote"


def _choice(reply: object) -> float:
    if not isinstance(reply, str):
        return _UNREADABLE
    return CHOICES.get(reply.strip().lower(), _UNREADABLE)


def _rating(reply: object) -> float:
    """NaN is refused, not read as no vote: it usually comes from a bug in the judge."""
    if not isinstance(reply, float | int | np.bool_ | Decimal | Real):
        return _UNREADABLE
    try:
        rating = float(reply)
    except (OverflowError, ValueError):
        return _UNREADABLE
    return _UNREADABLE if math.isnan(rating) else rating

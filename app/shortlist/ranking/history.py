"""What a strategy is shown. Items are their positions, 0 to n - 1, throughout this package."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, JsonValue

from shortlist.ranking.plan import Plan, PlannedRound

Ints = NDArray[np.integer]
Floats = NDArray[np.float64]

NO_ITEM = -1
LEFT_WINS, TIE, RIGHT_WINS = 1.0, 0.5, 0.0


class Candidate(IntEnum):
    """Whose score a task counts towards."""

    LEFT = 0
    RIGHT = 1
    BOTH = 2


@dataclass(frozen=True)
class Batch:
    """A round's tasks, in the order to hand them out and with their sides as displayed."""

    left: Ints
    right: Ints
    """`NO_ITEM` in a rate job, whose item is on the left."""
    candidate: Ints

    def __len__(self) -> int:
        return len(self.left)

    def credited(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Which tasks count towards their left item, and which towards their right."""
        return self.candidate != Candidate.RIGHT, self.candidate != Candidate.LEFT

    def candidates(self) -> Ints:
        left, right = self.credited()
        return np.flatnonzero(np.bincount(np.concatenate([self.left[left], self.right[right]])))


@dataclass(frozen=True)
class Answers:
    """A batch and what came back for each of its tasks."""

    batch: Batch
    values: Floats
    """`LEFT_WINS`, `TIE`, `RIGHT_WINS` or a rating; NaN where there is no vote."""
    workers: Ints | None = None
    """A number for whoever gave each vote, where that is known."""

    def where(self, wanted: NDArray[np.bool_]) -> "Answers":
        batch = self.batch
        return Answers(
            Batch(batch.left[wanted], batch.right[wanted], batch.candidate[wanted]),
            self.values[wanted],
            None if self.workers is None else self.workers[wanted],
        )


class Decision(BaseModel):
    """What a strategy made of a round. Stored as JSON, and never made again."""

    candidates: list[int]
    """The items still in play."""
    final: bool
    """No round follows, unless the plan is revised."""
    tallies: dict[str, JsonValue] = {}
    """The figures that the decision rests on, and whatever later rounds need."""


@dataclass(frozen=True)
class ClosedRound:
    answers: Answers
    decision: Decision | None = None
    """None only on the last round, until `decide` has run."""


@dataclass(frozen=True)
class History:
    plan: Plan
    """The latest revision. Its `rounds` begin with those that have closed."""
    seed: int
    rounds: Sequence[ClosedRound] = ()
    earlier: Answers | None = None
    """Comparisons made before the job, which no guarantee rests on."""
    withdrawn: frozenset[int] = frozenset()
    voided: int = 0
    """Votes taken out of closed rounds. The engine ignores both of these; `course` heeds them."""

    def rounds_as_run(self) -> list[PlannedRound]:
        """The closed rounds as they really were, with which a revised plan begins."""
        batches = [closed.answers.batch for closed in self.rounds]
        return [PlannedRound(candidates=len(b.candidates()), tasks=len(b)) for b in batches]

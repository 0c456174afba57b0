"""A crowd as a bandit, for many runs at once."""

from collections.abc import Sequence

import numpy as np

from shortlist.crowds.preferences import Preferences, Ratings
from shortlist.ranking.history import Floats, Ints


class Arms:
    """Pulling an arm is one task: a rating scaled to [0, 1], or a comparison with a random
    opponent, which is a coin whose bias is the item's Borda score.

    Every run has its items in another order, so that breaking ties by position is fair.
    """

    def __init__(self, crowds: Sequence[Preferences], rng: np.random.Generator) -> None:
        self.runs, self.n = len(crowds), len(crowds[0])
        self.tasks = np.zeros(self.runs, np.int64)
        """Pulls so far in each run."""
        self._rng = rng
        self._order = np.array([rng.permutation(self.n) for _ in crowds])
        self._shares = np.array([_shares(c)[o] for c, o in zip(crowds, self._order, strict=True)])
        levels = crowds[0].levels if isinstance(crowds[0], Ratings) else np.array([0.0, 1.0])
        self._rewards = (levels - levels.min()) / np.ptp(levels)

    def pull(self, run: int | Ints, arm: Ints, times: int | Ints) -> Floats:
        """The total reward of each arm. The arguments are broadcast together."""
        runs, arms, counts = np.broadcast_arrays(run, arm, times)
        np.add.at(self.tasks, runs, counts)
        return np.asarray(self._rng.multinomial(counts, self._shares[runs, arms]) @ self._rewards)

    def items(self, chosen: Ints) -> Ints:
        """The crowd's own positions of arms, given with one row for each run."""
        return np.take_along_axis(self._order, chosen, axis=1)


def _shares(crowd: Preferences) -> Floats:
    if isinstance(crowd, Ratings):
        return np.asarray(crowd.shares)
    wins = crowd.scores.clip(0, 1)
    return np.column_stack([1 - wins, wins])

"""What the answers say about each item, before any belief about how items are spread."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from shortlist.ranking.borda import Borda, estimate_borda
from shortlist.ranking.bradley_terry import fit_history
from shortlist.ranking.history import Floats, History

FAINT = 1e-6
"""The weight of no evidence at all, kept above zero so that it can be divided by."""


@dataclass(frozen=True)
class Evidence:
    """Each item's `mean` measures its level, with a normal error of precision `weight`."""

    mean: Floats
    weight: Floats

    def log_likelihood(self, levels: Floats) -> Floats:
        """One row for each item, one column for each level."""
        return -0.5 * self.weight[:, None] * (self.mean[:, None] - levels) ** 2

    def rough_levels(self) -> tuple[Floats, Floats]:
        """Estimates and standard errors under a wide prior, to show where the levels lie."""
        precision = self.weight + 0.25
        return self.mean * self.weight / precision, precision**-0.5


@dataclass(frozen=True)
class BoundedEvidence(Evidence):
    """Each `mean` is a share of the scale, worth `weight` coin tosses. Levels are log odds.

    This is a quasi-likelihood (Wedderburn, 1974): ratings vary less near the ends of a scale.
    """

    def log_likelihood(self, levels: Floats) -> Floats:
        return self.weight[:, None] * (self.mean[:, None] * levels - np.logaddexp(0, levels))

    def rough_levels(self) -> tuple[Floats, Floats]:
        level = logit((self.mean * self.weight + 0.5) / (self.weight + 1))
        return level, ((self.weight + 1) * expit(level) * expit(-level)) ** -0.5


def evidence_of(history: History) -> Evidence:
    if history.plan.settings.kind == "rate":
        return _from_ratings(history)
    return from_borda(estimate_borda(fit_history(history)))


def from_borda(borda: Borda) -> Evidence:
    """Take the fit's normal prior back out of its estimates."""
    prior = 1 / (borda.fit.spread**2 + 1 / borda.capacity)
    weight = np.maximum(borda.error**-2 - prior, borda.exposure.information / 10 + FAINT)
    mean = np.where(borda.exposure.information > 0, borda.level * (1 + prior / weight), 0)
    return Evidence(mean, weight)


def _from_ratings(history: History) -> Evidence:
    settings, n_items = history.plan.settings, history.plan.n_items
    answers = [closed.answers for closed in history.rounds]
    values = np.concatenate([np.empty(0), *(part.values for part in answers)])
    items = np.concatenate([np.empty(0, np.int64), *(part.batch.left for part in answers)])
    voted = ~np.isnan(values)
    items, values = items[voted], (values[voted] - settings.origin) / settings.width
    count = np.bincount(items, minlength=n_items)
    mean = np.bincount(items, values, n_items) / np.maximum(count, 1)
    scatter = np.bincount(items, (values - mean[items]) ** 2, n_items)
    repeats = np.maximum(count - 1, 0)
    # Both noise estimates start from one rating of the greatest variance allowed, a quarter.
    if settings.scale is None:
        noise = (scatter.sum() + 0.25) / (repeats.sum() + 1)
        rated = mean[count > 0] if count.any() else mean
        unit = np.sqrt(rated.var() + noise / max(count.mean(), 1))
        standard = np.where(count > 0, (mean - rated.mean()) / unit, 0)
        return Evidence(standard, count * unit**2 / noise + FAINT)
    of_coins = repeats @ (mean * (1 - mean)) + (scatter / np.maximum(count, 1)).sum()
    return BoundedEvidence(mean, count * (of_coins + 0.25) / (scatter.sum() + 0.25) + FAINT)

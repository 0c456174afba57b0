"""Results for strategies that score every item from all of its answers."""

from dataclasses import dataclass

import numpy as np

from shortlist.ranking.borda import Borda
from shortlist.ranking.history import Floats, History, Ints
from shortlist.ranking.result import Result, Standing
from shortlist.ranking.tallies import count_votes


@dataclass(frozen=True)
class Scores:
    score: Floats
    low: Floats
    high: Floats
    count: Ints


def borda_scores(borda: Borda, confidence: float) -> Scores:
    pairs = borda.fit.pairs
    count = pairs.sum_by_item(pairs.votes).astype(np.int64)
    return Scores(borda.score, *borda.intervals(confidence), count)


def by_score(score: Floats, seed: int) -> Ints:
    """Equal scores are ordered by the seed, never by input order, and alike in every step."""
    return np.lexsort((np.random.default_rng(seed).random(len(score)), -score))


def result_from(history: History, scores: Scores, last_round: Ints) -> Result[int]:
    """The k best scores, then the rest by the last round that they reached."""
    k = history.plan.settings.k
    order = by_score(scores.score, history.seed)
    rest = order[k:][np.argsort(-last_round[order[k:]], kind="stable")]
    order = np.concatenate([order[:k], rest])
    columns = (scores.score, scores.low, scores.high, scores.count)
    left_in_round = [None] * k + last_round[rest].tolist()
    rows = zip(order.tolist(), *(c[order].tolist() for c in columns), left_in_round, strict=True)
    standing = Standing[int]
    ranking = [
        standing(id=item, score=score, low=low, high=high, count=count, left_in_round=left)
        for item, score, low, high, count, left in rows
    ]
    unjudged = np.count_nonzero(scores.count == 0)
    note = f"{unjudged:,} of the {len(order):,} items got no vote, so their places are guesses."
    return Result[int](
        top=order[:k].tolist(),
        ranking=ranking,
        guarantee=None,
        tasks=count_votes(history),
        rounds=len(history.rounds),
        notes=[note] if unjudged else [],
    )

"""A result in plain words: how sure it is, and why each item ended where it did."""

from shortlist.jobs.results import Findings
from shortlist.ranking.result import Result, Standing
from shortlist.store.states import Crowd

_VERDICTS = (
    (0.95, "A clear result"),
    (0.8, "A fairly clear result"),
    (0.6, "A close result"),
    (0.0, "An uncertain result"),
)
_NEARLY_CERTAIN = 0.99


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def percent(share: float, decimals: int = 0) -> str:
    """Never rounds to all or nothing, which would claim a certainty that is not there."""
    step = 10.0**-decimals
    if 0 < 100 * share < step:
        return f"<{step:g}%"
    if 100 - step < 100 * share < 100:
        return f">{100 - step:g}%"
    return f"{100 * share:.{decimals}f}%"


def verdict(result: Result[int]) -> str:
    if result.expected_recall is None:
        return "A result with a guarantee" if result.guarantee else "A best estimate"
    return next(words for least, words in _VERDICTS if result.expected_recall >= least)


def certainty(result: Result[int]) -> str:
    recall, k = result.expected_recall, len(result.top)
    if recall is None:
        return "This is the best choice on the answers given. More answers could change it."
    if k == 1:
        chance = "over 99%" if recall > _NEARLY_CERTAIN else f"about {percent(recall)}"
        claim = f"The chance that this is truly the best item is {chance}"
    elif round(recall * k, 1) == k:
        claim = f"Very likely, all {k:,} are truly among the best {k:,}"
    else:
        expected = f"{recall * k:,.1f}".removesuffix(".0")
        claim = f"Expect about {expected} of these {k:,} to be truly among the best {k:,}"
    return f"{claim}. That is an estimate of what this crowd would choose with unlimited answers."


def reason(findings: Findings, standing: Standing[int], cutoff: float) -> str:
    """`cutoff` is the score in the last place of the top k."""
    last, k = standing.left_in_round, len(findings.result.top)
    if standing.count == 0:
        return "Got no votes, so its place is a guess."
    if last is None:
        return f"In the top {k:,}."
    if last < len(findings.rounds):
        return _left_early(findings, last)
    stayed = "Stayed to the last round, but scored" if len(findings.rounds) > 1 else "Scored"
    if standing.score < cutoff:
        return f"{stayed} {_difference(cutoff - standing.score)} below place {k:,}."
    if standing.score == cutoff:
        return f"Level with place {k:,} overall, and lost the final decision."
    return f"Ahead of place {k:,} over all its votes, but lost the final decision."


def _left_early(findings: Findings, last: int) -> str:
    if findings.rounds[last - 1].crowd == Crowd.MODELS:
        return f"Left behind by the models after round {last}, so no person judged it."
    if findings.plan.strategy == "aggressive":
        went_on = findings.rounds[last].candidates
        return f"Not among the {went_on:,} that went on from round {last}."
    if findings.plan.strategy == "racing":
        return f"Dropped after round {last}, once its votes had put it behind the leaders."
    return f"Out of contention after round {last}, so later tasks went to closer calls."


def _difference(amount: float) -> str:
    return f"{amount:,.2f}" if amount >= 0.005 else "less than 0.01"

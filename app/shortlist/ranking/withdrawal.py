"""A job from which items were withdrawn carries on as if it had never had them."""

from dataclasses import replace

import numpy as np

from shortlist.ranking import engine
from shortlist.ranking.history import ClosedRound, History
from shortlist.ranking.result import Result
from shortlist.ranking.subset import Subset


def narrow(history: History) -> tuple[Subset, History]:
    """The history of the remaining items.

    Its decisions are made again, since the best k are now other items, and a place that a
    withdrawn item held belongs to one that it pushed out.
    """
    plan = history.plan
    subset = Subset(plan.n_items, np.setdiff1d(np.arange(plan.n_items), [*history.withdrawn]))
    size = len(subset.kept)
    rounds = [r.model_copy(update={"candidates": min(r.candidates, size)}) for r in plan.rounds]
    changes = {"n_items": size, "rounds": rounds, "returning": subset.narrow_list(plan.returning)}
    earlier = history.earlier and subset.narrow_answers(history.earlier)
    narrowed = History(
        plan.model_copy(update=changes | {"guarantee": None}), history.seed, (), earlier
    )
    for closed in history.rounds:
        answers = subset.narrow_answers(closed.answers)
        decision = None
        if closed.decision:
            undecided = replace(narrowed, rounds=[*narrowed.rounds, ClosedRound(answers)])
            decision = engine.decide(undecided).model_copy(update={"final": closed.decision.final})
        narrowed = replace(narrowed, rounds=[*narrowed.rounds, ClosedRound(answers, decision)])
    return subset, narrowed


def widen(history: History, subset: Subset, result: Result[int]) -> Result[int]:
    count = len(history.withdrawn)
    note = f"Withdrawn items ({count:,}) are left out, with their answers."
    if history.plan.guarantee or result.guarantee:
        note += " No guarantee: it was for the full set of items."
    changes = {"guarantee": None, "gap_check": None, "notes": [note, *result.notes]}
    return subset.widen_result(result).model_copy(update=changes)

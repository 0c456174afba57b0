"""What a plan costs, and how much of the true top k it is likely to find."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from pydantic import BaseModel, Field
from scipy.special import ndtr

from shortlist.errors import InvalidInputError
from shortlist.ranking import contenders, forecast
from shortlist.ranking.belief import believe
from shortlist.ranking.budgets import budget_rounds
from shortlist.ranking.evidence import evidence_of
from shortlist.ranking.forecast import Population
from shortlist.ranking.guarantees import round_up
from shortlist.ranking.history import Floats, History
from shortlist.ranking.plan import Plan
from shortlist.ranking.pricing import Pricing
from shortlist.ranking.settings import (
    DEFAULT_ROUNDS,
    DEFAULT_TASKS_PER_ITEM,
    MAX_BUDGET,
    Settings,
    StrategyName,
    check_settings,
)

__all__ = [
    "CurvePoint",
    "Pricing",
    "Quote",
    "RecallRange",
    "quote",
    "recall_curve",
    "recommend",
    "resolve_budget",
    "revised_recall",
]

SPREADS = {"compare": (0.55, 1.0, 1.6), "rate": (0.2, 0.4, 0.75)}
"""Close, typical and distinct items: deviations of strength, or of ratings over their noise."""
BAD_LUCK, GOOD_LUCK = 0.75, 0.6
"""Items happen to bunch or part at rank k, which moves the misses by this times their root."""
SEEN_SPREAD_DOUBT = 1.2
RACING_DOUBT = 2.0
"""Luck at rank k moves the cost of a race by this factor, either way."""
GUESSWORK = 0.5
DEAR_TASKS_PER_ITEM = 1_000
DEAR_HOURS = 2_000
CURVE_TASKS_PER_ITEM = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 80, 160)


class RecallRange(BaseModel):
    """The share of the true top k that a job is expected to find."""

    low: float = Field(description="If the items are hard to tell apart.")
    typical: float
    high: float = Field(description="If they differ clearly.")


class Quote(BaseModel):
    tasks: int
    hours: float = Field(description="Of work, added up over all workers.")
    cost: float = Field(description="Pay and the platform's fee, in the currency of the pay.")
    pricing: Pricing = Field(description="What the hours and the cost assume.")
    recall: RecallRange = Field(description="Of this plan.")
    strategies: dict[StrategyName, RecallRange] = Field(
        description="Of each strategy that could run this job, given as many tasks."
    )
    recommended: StrategyName
    warnings: list[str]


class CurvePoint(BaseModel):
    tasks: int
    strategies: dict[StrategyName, RecallRange]


def recommend(n_items: int, settings: Settings) -> StrategyName:
    """The strategy behind `auto`: one that gives the guarantee asked for, or the most recall."""
    rounds = settings.rounds or DEFAULT_ROUNDS
    if settings.gap:
        return "aggressive"
    if settings.tolerance:
        # Racing saves by stopping early, which takes rounds; but only it accepts a cap as well.
        return "racing" if settings.budget or rounds > 2 else "aggressive"
    if rounds == 1 or n_items == 2:
        return "uniform"
    return "contenders" if settings.kind == "compare" else "aggressive"


def resolve_budget(n_items: int, settings: Settings, pricing: Pricing) -> Settings:
    """Turn money, people and minutes, or a target recall into the settings' `budget`."""
    check_settings(n_items, settings)
    field = pricing.budget_field()
    if field is None:
        return settings
    capped = settings.strategy in ("racing", "auto") and field != "target_recall"
    for rival in ("budget", "gap") if capped else ("budget", "gap", "tolerance"):
        if getattr(settings, rival) is not None:
            raise InvalidInputError(
                f"{field} and {rival} each decide the number of tasks. Give only one.", field=field
            )
    if pricing.target_recall:
        budget = _budget_for(n_items, settings, pricing.target_recall)
    else:
        budget = min(pricing.tasks_on_offer(), MAX_BUDGET)
    if budget < (least := settings.one_pass(n_items)):
        raise InvalidInputError(
            f"That is enough for {budget:,} tasks, and showing each item once takes {least:,}: "
            f"{pricing.hours(least) * 60:,.1f} minutes of work, at a cost of "
            f"{math.ceil(pricing.cost(least) * 100) / 100:,.2f}.",
            field=field,
        )
    return settings.model_copy(update={"budget": budget})


def quote(plan: Plan, pricing: Pricing) -> Quote:
    fields = _usual_fields(plan.n_items, plan.settings)
    recall = _range(fields, lambda field: _planned_recall(field, plan))
    strategies = _compare_strategies(fields, plan.settings, plan.tasks) | {plan.strategy: recall}
    return Quote(
        tasks=plan.tasks,
        hours=pricing.hours(plan.tasks),
        cost=round(pricing.cost(plan.tasks), 2),
        pricing=pricing,
        recall=recall,
        strategies=strategies,
        recommended=recommend(plan.n_items, plan.settings),
        warnings=_far_below_ceiling(fields, plan, pricing) + _warnings(plan, pricing, recall),
    )


def recall_curve(
    n_items: int, settings: Settings, budgets: Iterable[int] | None = None
) -> list[CurvePoint]:
    """Expected recall at each budget that can show every item; by default at a dozen usual ones."""
    check_settings(n_items, settings)
    if budgets is None:
        budgets = [each * n_items for each in CURVE_TASKS_PER_ITEM]
    fields = _usual_fields(n_items, settings)
    return [
        CurvePoint(tasks=budget, strategies=_compare_strategies(fields, settings, budget))
        for budget in budgets
        if budget >= settings.one_pass(n_items)
    ]


def revised_recall(history: History) -> RecallRange:
    """The range for the job's final recall, given how the items have turned out to be spread."""
    plan, settings = history.plan, history.plan.settings
    fields = _usual_fields(plan.n_items, settings)
    evidence = evidence_of(history)
    # Only items measured more than once can tell a wide spread from noise.
    if evidence.weight.sum() >= plan.n_items / 4:
        belief = believe(evidence, settings.k)
        shares = belief.prior.cumsum() - belief.prior / 2

        def level_at(normal_scores: Floats) -> Floats:
            return evidence.signal(np.interp(ndtr(normal_scores), shares, belief.levels))

        compared = settings.kind == "compare"
        seen = forecast.population(plan.n_items, settings.k, level_at, compared=compared)
        doubt = SEEN_SPREAD_DOUBT * math.exp(1 / math.sqrt(evidence.weight.sum()))
        fields = [seen.stretched(1 / doubt), seen, seen.stretched(doubt)]
    return _range(fields, lambda field: _planned_recall(field, plan))


def _usual_fields(n_items: int, settings: Settings) -> list[Population]:
    compared = settings.kind == "compare"
    return [
        forecast.population(n_items, settings.k, partial(np.multiply, spread), compared=compared)
        for spread in SPREADS[settings.kind]
    ]


def _range(fields: Sequence[Population], recall_of: Callable[[Population], float]) -> RecallRange:
    low, typical, high = sorted(map(recall_of, fields))
    k = fields[0].k
    by_chance = k / fields[0].n_items
    low = max(low - BAD_LUCK * math.sqrt((1 - low) * (low - by_chance + 1e-3) / k), by_chance)
    high = min(high + GOOD_LUCK * math.sqrt((1 - high) / k), 1)
    return RecallRange(
        low=round(min(low, typical), 3), typical=round(typical, 3), high=round(high, 3)
    )


def _compare_strategies(
    fields: Sequence[Population], settings: Settings, budget: int
) -> dict[StrategyName, RecallRange]:
    def recall_range(name: StrategyName) -> RecallRange:
        return _range(fields, lambda field: _budgeted_recall(field, settings, name, budget))

    names: list[StrategyName] = ["aggressive", "racing", "uniform"]
    if settings.kind == "compare":
        names.insert(0, "contenders")
    return {name: recall_range(name) for name in names}


def _planned_recall(field: Population, plan: Plan) -> float:
    if plan.strategy == "aggressive" and not plan.revised_after:
        return forecast.aggressive_recall(field, plan.settings, plan.rounds)
    settings = plan.settings.model_copy(update={"rounds": len(plan.rounds)})
    return _budgeted_recall(field, settings, plan.strategy, plan.tasks)


def _budgeted_recall(
    field: Population, settings: Settings, strategy: StrategyName, budget: int
) -> float:
    n_items, rounds = field.n_items, settings.rounds or DEFAULT_ROUNDS
    if strategy == "racing":
        return forecast.racing_recall(field, settings, budget)
    if strategy == "uniform":
        return forecast.uniform_recall(field, settings, budget)
    if strategy == "contenders":
        return forecast.contenders_recall(field, contenders.split(n_items, field.k, budget, rounds))
    one_pass, rated = settings.one_pass(n_items), settings.kind == "rate"
    funnel = budget_rounds(n_items, field.k, budget, rounds, one_pass, rated=rated)
    return forecast.aggressive_recall(field, settings.model_copy(update={"budget": budget}), funnel)


def _budget_for(n_items: int, settings: Settings, target: float) -> int:
    """The least budget, to a part in a hundred, at which typical items reach `target`."""
    typical = _usual_fields(n_items, settings)[1]
    strategy = recommend(n_items, settings) if settings.strategy == "auto" else settings.strategy

    def reaches(budget: int) -> bool:
        return _budgeted_recall(typical, settings, strategy, budget) >= target

    low = settings.one_pass(n_items) - 1
    high = min(MAX_BUDGET, 10**6 * n_items)
    if not reaches(high):
        raise InvalidInputError(
            f"No budget lets {strategy} expect a recall of {target:g}: some items are too close "
            "to tell apart. Ask for less, or give a tolerance instead.",
            field="target_recall",
        )
    while high > low + 1 + low // 100:
        middle = max(math.isqrt(low * high), low + 1)
        low, high = (low, middle) if reaches(middle) else (middle, high)
    return high


def _far_below_ceiling(fields: Sequence[Population], plan: Plan, pricing: Pricing) -> list[str]:
    """A race is priced at its worst case, which says little about what it will cost."""
    if plan.strategy != "racing" or plan.revised_after:
        return []
    later = [forecast.racing_tasks(field, plan.settings) for field in fields]
    first = plan.rounds[0].tasks
    low = int(round_up(max(first, min(later) / RACING_DOUBT), digits=2))
    high = int(round_up(first + max(later) * RACING_DOUBT, digits=2))
    if high >= plan.tasks:
        return []
    return [
        f"The {plan.tasks:,} tasks are a ceiling. A race stops as soon as it is sure, usually "
        f"after {low:,} to {high:,} tasks, which cost {pricing.cost(low):,.0f} to "
        f"{pricing.cost(high):,.0f}. A budget lowers the ceiling."
    ]


def _warnings(plan: Plan, pricing: Pricing, recall: RecallRange) -> list[str]:
    warnings = []
    if recall.typical < GUESSWORK and plan.settings.budget:
        warnings.append(
            f"This plan is mostly guesswork: expect it to find about {recall.typical:.0%} of the "
            f"true top {plan.settings.k:,}. Give it more tasks or rounds, or fewer items."
        )
    each, hours = plan.tasks / plan.n_items, pricing.hours(plan.tasks)
    if each > DEAR_TASKS_PER_ITEM or hours > DEAR_HOURS:
        warning = (
            f"This plan is very dear: {'up to ' if plan.strategy == 'racing' else ''}"
            f"{each:,.0f} tasks an item, and {hours:,.0f} hours of work."
        )
        if each > 4 * DEFAULT_TASKS_PER_ITEM:
            warning += _cheaper_plan(plan)
        warnings.append(warning)
    return warnings


def _cheaper_plan(plan: Plan) -> str:
    budget = 4 * DEFAULT_TASKS_PER_ITEM * plan.n_items
    settings = plan.settings.model_copy(update={"gap": None, "tolerance": None})
    strategy = recommend(plan.n_items, settings)
    typical = _usual_fields(plan.n_items, settings)[1]
    recall = _budgeted_recall(typical, settings, strategy, budget)
    return (
        f" With a budget of {budget:,} and no guarantee, {strategy} would find about "
        f"{recall:.0%} of the true top {settings.k:,}."
    )

"""The one way into the strategies, for the service, the library and the benchmarks alike."""

from dataclasses import dataclass, replace
from importlib import import_module
from typing import cast

import numpy as np

from shortlist.ranking.history import Batch, ClosedRound, Decision, History
from shortlist.ranking.plan import Plan
from shortlist.ranking.result import Result
from shortlist.ranking.settings import Settings
from shortlist.ranking.strategy import Strategy


@dataclass(frozen=True)
class Step:
    decision: Decision | None
    """On the round that just closed; None if every round was decided already."""
    following: Batch | Result[int]


def make_plan(n_items: int, settings: Settings) -> Plan:
    return _strategy(settings.strategy).plan(n_items, settings)


def step(history: History) -> Step:
    """Decide the last round, then choose the next one or conclude. Equal histories agree."""
    strategy = _strategy(history.plan.strategy)
    rng = np.random.default_rng([history.seed, len(history.rounds)])
    decision = None
    if history.rounds and history.rounds[-1].decision is None:
        decision = strategy.decide(history, rng)
        decided = ClosedRound(history.rounds[-1].answers, decision)
        history = replace(history, rounds=[*history.rounds[:-1], decided])
    if len(history.rounds) == len(history.plan.rounds) or (decision and decision.final):
        return Step(decision, strategy.conclude(history, rng))
    return Step(decision, strategy.draw(history, rng))


def _strategy(name: str) -> Strategy:
    return cast(Strategy, import_module(f"shortlist.ranking.{name}"))

"""Time and memory at the largest sizes. Each is measured alone, in a new process."""

import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context

import numpy as np

from benchmarks.accuracy import report
from benchmarks.accuracy.trials import Bench, play
from shortlist.crowds.preferences import BradleyTerry
from shortlist.ranking import engine
from shortlist.ranking.history import History
from shortlist.ranking.quote import Pricing, quote
from shortlist.ranking.settings import Settings, StrategyName

_ITEMS, _ANSWERS, _QUOTED_ITEMS, _K = 100_000, 2_000_000, 5_000, 10


def speed(_: Bench) -> Iterator[str]:
    strategies: list[StrategyName] = ["contenders", "aggressive", "racing", "uniform"]
    work: dict[str, Callable[[], float]] = {
        f"`{name}`: its slowest step": partial(_slowest_step, name) for name in strategies
    }
    work[f"A plan and its quote for {_QUOTED_ITEMS:,} items"] = _quote
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        rows = [[name, *pool.submit(_measured, job).result()] for name, job in work.items()]
    yield "## Time and memory"
    yield (
        f"A step closes a round, and chooses the next or concludes. Each job has {_ITEMS:,} items "
        f"and a budget of {_ANSWERS:,}, and is then extended, so that one round is chosen from all "
        "of those answers. Memory is the peak of the whole process. One run each, on one core."
    )
    yield report.table(["Work", "Seconds", "MB"], rows)


def _measured(job: Callable[[], float]) -> tuple[str, str]:
    seconds = job()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{seconds:.2f}", f"{peak * (1 if sys.platform == 'darwin' else 1024) / 1e6:,.0f}"


def _slowest_step(strategy: StrategyName) -> float:
    crowd, rng = BradleyTerry.normal(_ITEMS, seed=0), np.random.default_rng(0)
    plan = engine.make_plan(_ITEMS, Settings(k=_K, strategy=strategy, budget=_ANSWERS))
    history, seconds = History(plan, seed=0), []
    for extended in (False, True):
        started = time.perf_counter()
        if extended:
            history = replace(history, plan=engine.extend_plan(history, _ANSWERS // 10, rounds=1))
        for reached, _ in play(history, crowd, rng):
            history = reached
            seconds.append(time.perf_counter() - started)
            started = time.perf_counter()
    return max(seconds)


def _quote() -> float:
    started = time.perf_counter()
    quote(engine.make_plan(_QUOTED_ITEMS, Settings(k=_K, strategy="auto")), Pricing())
    return time.perf_counter() - started

"""How much longer do three rounds take than the same answers with nobody ever waiting?"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from benchmarks.accuracy.report import margin, table
from benchmarks.crowds import baselines
from benchmarks.crowds.simulation import Habits, Person, Simulation
from benchmarks.crowds.study import Study
from shortlist.jobs.sweeper import INTERVAL_SECONDS

DROPOUTS = 0.2
MEDIAN_SECONDS = 4.0
PACE_SPREAD, TASK_SPREAD = 0.5, 1.0
"""Deviations of the log of the time: between workers, and between one worker's tasks."""


@dataclass(frozen=True)
class Case:
    rules: dict[str, float]
    workers: int = 20
    tasks_each: int = 50
    runs: int = 5
    habits: Habits = field(default_factory=Habits)


CASES = [
    # Minutes of waiting are dear to simulate, so these workers ask less often.
    Case({}, runs=3, habits=Habits(longest_poll=10)),
    Case({"spares": 0.15}),
    Case({"quorum": 0.95}, runs=3, habits=Habits(sweep_seconds=INTERVAL_SECONDS)),
    Case({"spares": 0.15}, workers=40, tasks_each=15),
    Case({"spares": 0.5}, workers=40, tasks_each=15),
]


def measure(study: Study) -> Iterator[str]:
    rows = []
    for case in CASES:
        ratio, waited, paid = np.transpose([run(study, case, s) for s in study.seeds(case.runs)])
        rows.append(
            [
                ", ".join(f"`{rule}: {value}`" for rule, value in case.rules.items()) or "none",
                case.workers,
                f"{case.workers * case.tasks_each:,}",
                len(ratio),
                f"{ratio.mean():.2f} ±{margin(ratio):.2f}",
                f"{waited.mean():.0f} s",
                f"{paid.mean() - 1:.0%}",
            ]
        )
    yield f"## Stragglers: heavy-tailed times, and {DROPOUTS:.0%} of workers drop out"
    header = ["Rules", "Workers", "Tasks", "Runs", "Time over no rounds", "Mean wait", "Extra pay"]
    yield table(header, rows)


def run(study: Study, case: Case, seed: int) -> tuple[float, float, float]:
    """The ratio of the times, a worker's mean wait, and answers paid for each that counted."""
    people = _people(np.random.default_rng([seed, 4]), case)
    budget = case.workers * case.tasks_each
    settings = {"k": study.k, "strategy": baselines.STRATEGY, "budget": budget, "rounds": 3}
    simulation = Simulation(study.service, study.crowd, settings | case.rules, case.habits, seed)
    outcome = simulation.run(people)
    # The same people at the same speeds, with every answer counting the moment that it is given.
    moments = np.sort(np.concatenate([each.seconds.cumsum() for each in people]))
    ratio = outcome.seconds / moments[outcome.counted - 1]
    return ratio, outcome.waited_seconds / case.workers, outcome.paid / outcome.counted


def _people(rng: np.random.Generator, case: Case) -> list[Person]:
    people = []
    for index in range(case.workers):
        pace = MEDIAN_SECONDS * rng.lognormal(0, PACE_SPREAD)
        vanishes = index < DROPOUTS * case.workers
        stamina = rng.integers(case.tasks_each) if vanishes else 2 * case.workers * case.tasks_each
        people.append(Person(pace * rng.lognormal(0, TASK_SPREAD, stamina), vanishes=vanishes))
    return people

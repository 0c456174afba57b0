"""Does a job with a closing time do as well as one that was told how many votes would come?"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from benchmarks.accuracy.report import margin, table
from benchmarks.crowds import baselines
from benchmarks.crowds.simulation import Habits, Outcome, Person, Simulation
from benchmarks.crowds.study import Study
from shortlist.ranking.history import Floats
from shortlist.schemas.work import MAX_LEASE_COUNT

DAY = 24 * 3600.0
FEWEST_VOTERS = 25
RUNS_BY_TURNOUT = {0.1: 100, 5.0: 20}
"""Recall varies less with more votes, and a run costs more."""

Shape = Callable[[Floats], Floats]
SHAPES: dict[str, Shape] = {
    "steady": lambda share: share,
    "early rush": lambda share: share**2,
    "late rush": np.sqrt,
}
"""The share of the day by which a share of the voters has come. Runs take these in turn."""
_HABITS = Habits(MAX_LEASE_COUNT, MAX_LEASE_COUNT, sweep_seconds=DAY / 30)


def measure(study: Study) -> Iterator[str]:
    rows = []
    for turnout, runs in RUNS_BY_TURNOUT.items():
        votes = round(turnout * study.tasks)
        known = baselines.recalls(study.crowd, study.k, votes, study.seeds(2 * runs))
        outcomes = [timed_run(study, votes, seed) for seed in study.seeds(runs)]
        timed, rounds, counted = np.array([(o.recall, o.rounds, o.counted) for o in outcomes]).T
        spread = math.hypot(margin(timed), margin(known))
        rows.append(
            [
                f"{turnout:g} times: {votes:,} votes",
                len(timed),
                f"{known.mean():.3f}",
                f"{timed.mean():.3f}",
                f"{timed.mean() - known.mean():+.3f} ±{spread:.3f}",
                f"{rounds.mean():.2f}",
                f"{counted.mean() / votes:.1%}",
            ]
        )
    yield f"## Turnout: {study.tasks:,} votes expected in a day"
    yield table(["Turnout", "Runs", "Known", "Timed", "Difference", "Rounds", "Votes taken"], rows)


def timed_run(study: Study, votes: int, seed: int) -> Outcome:
    """The job is told only its closing time, and keeps the default cap."""
    voters = max(FEWEST_VOTERS, math.ceil(votes / MAX_LEASE_COUNT))
    shape = [*SHAPES.values()][seed % len(SHAPES)]
    arrivals = DAY * shape(np.random.default_rng([seed, 5]).random(voters))
    shares = np.array_split(np.ones(votes), voters)
    people = [Person(seconds, float(at)) for seconds, at in zip(shares, arrivals, strict=True)]
    settings = {"k": study.k, "strategy": baselines.STRATEGY}
    simulation = Simulation(study.service, study.crowd, settings, _HABITS, seed, closes_after=DAY)
    return simulation.run(people)

"""The crowds benchmark in miniature. Its clock is simulated, so times repeat exactly."""

import numpy as np
import pytest

from benchmarks.crowds import baselines, cheats, stragglers, turnout
from benchmarks.crowds.simulation import Habits, simulated_service
from benchmarks.crowds.study import Study
from shortlist.crowds.preferences import NoisyPermutation


@pytest.fixture(scope="module")
def study():
    with simulated_service() as service:
        yield Study(service, NoisyPermutation(40, accuracy=0.95, seed=0), k=4, seed=0)


def test_blocking_stops_most_cheats_within_the_spend(study):
    outcome = cheats.guarded_run(study, seed=1)
    honest = [blocked for style, blocked in outcome.people if style == "honest"]
    others = [blocked for style, blocked in outcome.people if style != "honest"]

    assert np.mean(others) > 0.5 > 0.15 > np.mean(honest)
    assert 0.6 * study.tasks < outcome.counted < outcome.paid <= study.tasks


def test_spares_remove_the_wait_for_dropouts(study):
    def slowdown(**rules):
        case = stragglers.Case(rules, workers=5, tasks_each=30, habits=Habits(longest_poll=20))
        return stragglers.run(study, case, seed=1)[0]

    assert 1 <= slowdown(spares=0.15) <= 1.25 < slowdown()


@pytest.mark.parametrize("votes", [100, 1000])
def test_a_timed_job_takes_the_whole_turnout_in_all_its_rounds(study, votes):
    outcome = turnout.timed_run(study, votes, seed=2)

    assert (outcome.rounds, outcome.counted) == (3, votes)


def test_blind_answers_cost_the_baseline_its_recall(study):
    clean, blind = (baselines.recalls(study.crowd, 4, 800, range(3), share) for share in (0, 1))

    assert clean.mean() > 0.7 > 0.4 > blind.mean()

"""Test inputs, for items that are systems with an output for each."""

import numpy as np

from shortlist.ranking.history import Batch, Candidate, Ints

_STREAM = 2


def draw_inputs(batch: Batch, n_inputs: int, seed: int, round_number: int) -> Ints:
    """An input for each task: even over the round, and over each candidate's own tasks."""
    rng = np.random.default_rng([seed, round_number, _STREAM])
    candidates = np.where(batch.candidate == Candidate.RIGHT, batch.right, batch.left)
    inputs = np.empty(len(batch), dtype=np.int64)
    # Deal the inputs round and round, to one candidate's tasks after another's.
    inputs[np.argsort(candidates, kind="stable")] = np.resize(rng.permutation(n_inputs), len(batch))
    return inputs

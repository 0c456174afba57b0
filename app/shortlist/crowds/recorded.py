"""Crowds that replay a file of real votes, fitted scores or ratings."""

import csv
from pathlib import Path

import numpy as np

from shortlist.crowds.preferences import BradleyTerry, Matrix, Preferences, Ratings
from shortlist.errors import InvalidInputError


def read_crowd(path: Path | str, seed: int = 0) -> Preferences:
    """The header tells the form. `seed` shuffles the items, since files are often sorted."""
    header, *rows = csv.reader(Path(path).read_text(encoding="utf-8-sig").splitlines())
    votes = header == ["winner", "loser", "count"]
    names = sorted({name for row in rows for name in row[: 2 if votes else 1]})
    names = [names[i] for i in np.random.default_rng(seed).permutation(len(names))]
    position = {name: i for i, name in enumerate(names)}
    if votes:
        wins = np.zeros((len(names), len(names)))
        for winner, loser, count in rows:
            wins[position[winner], position[loser]] += float(count)
        return Matrix.from_wins(wins, names)
    if header == ["item", "score"]:
        strength = {name: float(score) for name, score in rows}
        return BradleyTerry([strength[name] for name in names], names)
    if header == ["item", "rating", "count"]:
        levels = sorted({float(row[1]) for row in rows})
        weights = np.zeros((len(names), len(levels)))
        for name, rating, count in rows:
            weights[position[name], levels.index(float(rating))] += float(count)
        return Ratings(levels, weights, names)
    raise InvalidInputError(
        "The header must be winner,loser,count or item,score or item,rating,count."
    )

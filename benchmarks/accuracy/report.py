"""Markdown tables. Every interval is a 95% confidence interval."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import stats

from shortlist.ranking.history import Floats


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines: list[Sequence[object]] = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def margin(samples: Floats) -> float:
    """Half the width of Student's interval for the mean."""
    if len(samples) < 2:
        return math.nan
    quantile = stats.t.ppf(0.975, len(samples) - 1)
    return float(quantile * samples.std(ddof=1) / math.sqrt(len(samples)))


def share(samples: Floats) -> str:
    return f"{samples.mean():.2f} ±{margin(samples):.2f}"


def mean_share(groups: Sequence[Floats]) -> str:
    """The mean of independent groups, each with the same weight."""
    spread = math.hypot(*map(margin, groups)) / len(groups)
    return f"{np.mean([group.mean() for group in groups]):.3f} ±{spread:.3f}"


def amount(samples: Floats) -> str:
    return f"{samples.mean():,.0f} ±{margin(samples):,.0f}"


def error_rate(errors: int, runs: int) -> str:
    interval = stats.binomtest(errors, runs).proportion_ci()
    return f"{errors} of {runs} ({interval.low:.1%} to {interval.high:.1%})"

"""Elimination rounds for a fixed budget, shaped for expected recall."""

from shortlist.ranking.plan import PlannedRound

FINAL = 1.0
POWER = 1.0
FIRST = 1.0


def budget_rounds(n: int, k: int, budget: int, rounds: int, least_first: int) -> list[PlannedRound]:
    """Spend `budget` to the last task on `n` candidates, `least_first` or more in round 1."""
    for depth in range(rounds, 1, -1):
        sizes = sorted(
            {round(n * (FINAL * k / n) ** ((i / depth) ** POWER)) for i in range(depth)},
            reverse=True,
        )
        sizes = [size for size in sizes if k < size <= n]
        if len(sizes) < depth:
            continue
        first = max(least_first, int(budget * FIRST / (depth - 1 + FIRST)))
        each, spare = divmod(budget - first, depth - 1)
        if each >= sizes[1]:
            tasks = [first, *[each] * (depth - 2), each + spare]
            return [PlannedRound(candidates=m, tasks=t) for m, t in zip(sizes, tasks, strict=True)]
    return [PlannedRound(candidates=n, tasks=budget)]

"""Timed jobs: fitting the rounds to a closing time and to the crowd that turns up."""

from shortlist.errors import InvalidInputError
from shortlist.ranking import course
from shortlist.ranking.history import History
from shortlist.ranking.plan import Plan
from shortlist.ranking.settings import Settings
from shortlist.schemas.rules import WorkRules
from shortlist.store.rounds import RoundRow

DEFAULT_CAP_PER_ITEM = 200
LAST_ROUND_HEADROOM = 5
"""No round follows the last to take a surge. Any part of it is even, so spare tasks do no harm."""


def with_cap(n_items: int, settings: Settings, max_tasks: int) -> Settings:
    """A timed job's settings, with a generous cap if none was given."""
    for field in ("gap", "tolerance"):
        if getattr(settings, field):
            raise InvalidInputError(
                f"A timed job cannot promise a {field}, since its turnout is unknown. Leave out "
                f"{field} or closes_at.",
                field=field,
            )
    if settings.strategy == "racing":
        raise InvalidInputError("racing sizes its own rounds; choose another.", field="strategy")
    cap = settings.budget or min(DEFAULT_CAP_PER_ITEM * n_items, max_tasks)
    return settings.model_copy(update={"budget": cap})


def check_closing_time(rules: WorkRules, now: float) -> None:
    if rules.closes_at and rules.closes_at.timestamp() <= now:
        raise InvalidInputError("closes_at has already passed.", field="closes_at")


def is_over(rules: WorkRules, now: float) -> bool:
    return rules.closes_at is not None and now >= rules.closes_at.timestamp()


def deadline(rules: WorkRules, now: float, share_of_rest: float) -> float | None:
    """When a round that begins now must close. It gets time in proportion to its tasks."""
    limits = [now + rules.round_seconds] if rules.round_seconds else []
    if rules.closes_at:
        limits.append(now + share_of_rest * (rules.closes_at.timestamp() - now))
    return min(limits, default=None)


def resize(history: History, run: list[RoundRow], rules: WorkRules, now: float) -> Plan | None:
    """A plan whose remaining rounds take what the crowd will give at its latest pace."""
    plan, last = history.plan, run[-1]
    rounds_left = len(plan.rounds) - len(run)
    if (
        rules.closes_at is None
        or rounds_left < 1
        or plan.settings.budget is None
        or plan.revised_after
    ):
        return None
    assert last.opened_at is not None
    assert last.closed_at is not None
    room = plan.settings.budget - sum((row.answered or 0) + row.voided for row in run)
    pace = (last.answered or 0) / max(last.closed_at - last.opened_at, 1e-3)
    expected = min(room, max(round(pace * (rules.closes_at.timestamp() - now)), rounds_left))
    if expected < 1:
        return None
    resized = course.resize(history, expected)
    if len(resized.rounds) == len(run) + 1:
        tasks = min(room, LAST_ROUND_HEADROOM * resized.rounds[-1].tasks)
        resized.tasks += tasks - resized.rounds[-1].tasks
        resized.rounds[-1].tasks = tasks
    return resized

"""Plans, jobs and results, laid out for people."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from shortlist.cli.output import counted, printable, say, show_table, warn

if TYPE_CHECKING:
    from shortlist.ranking.result import Result
    from shortlist.schemas.jobs import Job, JobSummary, Plan, Round

ITEM_WIDTH = 60


def show_plan(plan: "Plan") -> None:
    ceiling = "" if plan.strategy in {"aggressive", "uniform"} else "at most "
    say(
        f"{plan.strategy}: {ceiling}{counted(plan.tasks, 'task')} "
        f"in {counted(len(plan.rounds), 'round')}",
        style="bold",
    )
    show_table(
        [">Round", ">Candidates", ">Tasks"],
        ([number, r.candidates, r.tasks] for number, r in enumerate(plan.rounds, 1)),
    )
    say(plan.guarantee.text if plan.guarantee else "No guarantee.")
    warn(plan.warnings)


def show_jobs(jobs: Sequence["JobSummary"]) -> None:
    if not jobs:
        say("No jobs yet. Make one with `shortlist create`.")
        return
    show_table(
        ["Job", "Status", ">Items", "Created", "Title"],
        ([job.id, job.status, job.n_items, moment(job.created_at), job.title] for job in jobs),
    )


def show_job(job: "Job", rounds: Sequence["Round"]) -> None:
    say(f"{job.title}: {job.status}", style="bold")
    say(f"Job {job.id}, join code {job.join_code}")
    say(
        f"The top {job.settings.k:,} of {job.n_items:,} by {job.plan.strategy}, "
        f"with {sum(r.answered for r in rounds):,} of {job.plan.tasks:,} planned tasks answered."
    )
    show_table(
        [">Round", "Status", ">Candidates", ">Answered", ">Tasks"],
        ([r.number, r.status, r.candidates, r.answered, r.tasks] for r in rounds),
    )
    warn([job.stalled.detail] if job.stalled else [])


def show_result(result: "Result[str]", *, everything: bool = False) -> None:
    k = len(result.top)
    say(f"The top {k:,} of {len(result.ranking):,}, from {effort(result)}", style="bold")
    close = set(result.too_close_to_call)
    rows = [
        [
            rank,
            standing.id,
            f"{standing.score:.3f}",
            f"{standing.low:.3f} to {standing.high:.3f}",
            standing.count,
            None if standing.chance is None else f"{standing.chance:.0%}",
            _outcome(rank <= k, standing.id in close, standing.left_in_round),
        ]
        for rank, standing in enumerate(result.ranking, 1)
        if everything or rank <= k or standing.id in close
    ]
    show_table([">Rank", "Item", ">Score", ">Interval", ">Answers", ">Chance", "Outcome"], rows)
    show_claims(result)


def show_claims(result: "Result[str]") -> None:
    say(result.guarantee.text if result.guarantee else "No guarantee.")
    if result.expected_recall is not None:
        say(f"Expected share of the true top {len(result.top):,}: {result.expected_recall:.0%}.")
    for note in result.notes:
        say(note)


def _outcome(picked: bool, close: bool, left_in_round: int | None) -> str:
    left = f"left in round {left_in_round}" if left_in_round else "not picked"
    return ("picked" if picked else left) + (", too close to call" if close else "")


def effort(result: "Result[str]") -> str:
    rounds = f" in {counted(result.rounds, 'round')}" if result.rounds else ""
    return counted(result.tasks, "answer") + rounds


def brief(text: str) -> str:
    return printable(text, ITEM_WIDTH)


def moment(time: datetime | None) -> str:
    return time.astimezone().strftime("%Y-%m-%d %H:%M") if time else ""

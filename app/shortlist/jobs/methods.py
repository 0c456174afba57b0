"""The methods paragraph: what was asked, of how many, and what may be claimed."""

from importlib.metadata import version

from shortlist.jobs.results import Findings
from shortlist.jobs.wording import counted, percent

_STRATEGIES = {
    "aggressive": "Tasks were allocated by Aggressive-Elimination (Agarwal, Agarwal, Assadi and "
    "Khanna, 2017), in which only the best-scoring items go on from each round to the next.",
    "contenders": "Tasks were allocated adaptively (the contenders strategy): between rounds, the "
    "answers so far were used to pair the items whose place in or out of the selection was most "
    "in doubt.",
    "racing": "Tasks were allocated by racing: an item was accepted or dropped once its "
    "confidence interval was clear of the boundary of the selection.",
    "uniform": "Tasks were spread evenly over the items.",
}
_FITTED = ("contenders", "uniform")


def methods(findings: Findings, workers: int, earlier: int) -> str:
    """`earlier` counts the comparisons that the job started from."""
    sentences = [
        *_design(findings),
        *_turnout(findings, workers, earlier),
        *_departures(findings),
        _scoring(findings),
        *_claims(findings),
    ]
    return " ".join(sentences)


def _design(findings: Findings) -> list[str]:
    job, settings = findings.job, findings.plan.settings
    question = " ".join(job.question.split())
    if settings.scale:
        shown = (
            f"one item at a time, on a scale from {settings.scale[0]:g} to {settings.scale[1]:g}"
        )
    else:
        ties = "a tie counted as half a win" if job.rules["ties"] else "ties were not allowed"
        shown = f"two items at a time, with sides assigned at random; {ties}"
    return [
        f"We selected the top {settings.k:,} of {job.n_items:,} items with Shortlist "
        f"{version('shortlist')} (random seed {job.seed}).",
        f"Workers were asked “{question}” about {shown}.",
        _STRATEGIES[findings.plan.strategy],
    ]


def _turnout(findings: Findings, workers: int, earlier: int) -> list[str]:
    result = findings.result
    answers = counted(result.tasks, "rating" if findings.job.scale else "comparison")
    crowd = counted(workers, "simulated worker" if findings.job.is_rehearsal else "worker")
    sizes = [f"{each.answered or 0:,}" for each in findings.rounds]
    split = f" ({', '.join(sizes[:-1])} and {sizes[-1]})" if len(sizes) > 1 else ""
    sentences = [
        f"We collected {answers} from {crowd} in {counted(result.rounds, 'round')}{split}."
    ]
    if earlier:
        sentences.append(f"The analysis also used {counted(earlier, 'earlier comparison')}.")
    if result.repeat_share:
        judged = "an item" if findings.job.scale else "a pair"
        share = percent(result.repeat_share)
        sentences.append(f"In {share} of the answers, a worker judged {judged} again.")
    return sentences


def _departures(findings: Findings) -> list[str]:
    """Where the job did not go as first planned."""
    sentences = []
    if missing := sum(each.tasks - (each.answered or 0) for each in findings.rounds):
        sentences.append(f"{counted(missing, 'further task')} went unanswered.")
    if findings.revision > 1:
        times = "once" if findings.revision == 2 else f"{findings.revision - 1} times"
        sentences.append(f"The plan was revised {times} after a result was available.")
    return sentences


def _scoring(findings: Findings) -> str:
    if findings.job.scale:
        return "An item's score is its mean rating."
    is_fitted = findings.plan.strategy in _FITTED
    source = "a Bradley-Terry model of all comparisons" if is_fitted else "its share of wins"
    return (
        "An item's score is its Borda score, the probability that it is preferred to another "
        f"item drawn at random, estimated from {source}."
    )


def _claims(findings: Findings) -> list[str]:
    result = findings.result
    if result.guarantee:
        assumed = " ".join(result.guarantee.assumptions)
        sentences = [result.guarantee.text, f"This rests on the following assumptions. {assumed}"]
    else:
        sentences = ["The selection carries no formal guarantee."]
    sentences += result.notes
    if result.expected_recall is not None:
        sentences.append(
            f"An empirical Bayes model puts the expected share of the true top "
            f"{len(result.top):,} in the selection at {percent(result.expected_recall)}."
        )
    return sentences

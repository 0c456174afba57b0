"""The methods paragraph: what was asked, of how many, and what may be claimed."""

from collections.abc import Sequence
from importlib.metadata import version

from shortlist.jobs.results import Findings
from shortlist.jobs.timing import was_timed
from shortlist.jobs.wording import counted, percent
from shortlist.store.rounds import RoundRow
from shortlist.store.states import Crowd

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


def methods(findings: Findings, people: int, models: int, earlier: int) -> str:
    """`people` and `models` count workers; `earlier`, the comparisons that the job began with."""
    sentences = [
        *_design(findings),
        *_collection(findings, people, models),
        *_reuse(findings, earlier),
        *_departures(findings),
        _scoring(findings),
        *_claims(findings),
        *_agreement(findings),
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
    asked = "Judges" if findings.plan.stages else "Workers"
    sentences = [
        f"We selected the top {settings.k:,} of {job.n_items:,} items with Shortlist "
        f"{version('shortlist')} (random seed {job.seed}).",
        f"{asked} were asked “{question}” about {shown}.",
    ]
    if job.n_inputs:
        sentences.append(
            f"Each task drew one of {counted(job.n_inputs, 'test input')}, evenly, and showed an "
            "item by its output for that input."
        )
    return sentences


def _collection(findings: Findings, people: int, models: int) -> list[str]:
    """Who answered what, and by which strategy. Models and people each have their own."""
    plan, simulated = findings.plan, "simulated " * findings.job.is_rehearsal
    workers = counted(people, f"{simulated}worker")
    if not plan.stages:
        turnout = _turnout(findings, findings.result.tasks, workers, findings.rounds)
        return [_STRATEGIES[plan.strategy], turnout]
    early = [each for each in findings.rounds if each.crowd == Crowd.MODELS]
    late = findings.rounds[len(early) :]
    judges = counted(models, f"{simulated}model judge")
    sentences = [
        "Language models went first.",
        _STRATEGIES[plan.stages[0].strategy],
        _turnout(findings, _answered(early), judges, early),
    ]
    if late:
        sentences += [
            "People then judged the finalists.",
            _STRATEGIES[plan.strategy],
            _turnout(findings, _answered(late), workers, late),
        ]
    return sentences


def _turnout(findings: Findings, count: int, crowd: str, rounds: Sequence[RoundRow]) -> str:
    answers = counted(count, "rating" if findings.job.scale else "comparison")
    sizes = [f"{each.answered or 0:,}" for each in rounds]
    split = f" ({', '.join(sizes[:-1])} and {sizes[-1]})" if len(sizes) > 1 else ""
    return f"We collected {answers} from {crowd} in {counted(len(rounds), 'round')}{split}."


def _answered(rounds: Sequence[RoundRow]) -> int:
    return sum(each.answered or 0 for each in rounds)


def _reuse(findings: Findings, earlier: int) -> list[str]:
    job, sentences = findings.job, []
    if earlier:
        sentences.append(f"The analysis also used {counted(earlier, 'earlier comparison')}.")
    if share := findings.result.repeat_share:
        whose = "people's" if findings.plan.stages else "the"
        judged = "an item" if job.scale else "a pair"
        where = ", on the same input or another" if job.n_inputs else ""
        sentences.append(
            f"In {percent(share)} of {whose} answers, a worker judged {judged} again{where}."
        )
    return sentences


def _departures(findings: Findings) -> list[str]:
    """Where the job did not go as first planned."""
    sentences = []
    fixed = [each for each in findings.rounds if not was_timed(findings.job, each)]
    if len(fixed) < len(findings.rounds):
        sentences.append("Rounds were sized to the turnout, to end by a set time.")
    if missing := sum(each.tasks - (each.answered or 0) - each.voided for each in fixed):
        sentences.append(f"{counted(missing, 'further task')} went unanswered.")
    if earlier := sum(number < findings.revision for number in findings.revisions):
        times = "once" if earlier == 1 else f"{earlier} times"
        sentences.append(f"The plan was revised {times} after a result was available.")
    return sentences


def _scoring(findings: Findings) -> str:
    if findings.job.scale:
        return "An item's score is its mean rating."
    plan = findings.plan
    if findings.rounds[-1].crowd == Crowd.MODELS:
        plan = plan.stages[0]
    # A finalist is held against the other finalists, and only people's answers count.
    whose, rival = ("people's", "finalist") if plan.stages else ("all", "item")
    source = f"a Bradley-Terry model of {whose} comparisons"
    return (
        f"{'A' if plan.stages else 'An'} {rival}'s score is its Borda score, the probability that "
        f"it is preferred to another {rival} drawn at random, estimated from "
        f"{source if plan.strategy in _FITTED else 'its share of wins'}."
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


def _agreement(findings: Findings) -> list[str]:
    agreement = findings.result.agreement
    if agreement is None:
        return []
    return [
        f"The models would have picked {agreement.top_shared:,} of people's top "
        f"{len(findings.result.top):,}, and Spearman's correlation between the two orders of the "
        f"finalists was {agreement.rank_correlation:.2f}."
    ]

"""Findings as people read them: a summary, and each item's place."""

from collections.abc import Iterator, Sequence

from shortlist.errors import NotFoundError
from shortlist.jobs import paging, wording
from shortlist.jobs.methods import methods
from shortlist.jobs.results import Findings
from shortlist.jobs.service import Service, moment
from shortlist.schemas.base import Page
from shortlist.schemas.results import Place, Report
from shortlist.store import results
from shortlist.store.states import Crowd

_PLACES_AT_ONCE = 2000


def report(service: Service, findings: Findings) -> Report:
    job, result, settings = findings.job, findings.result, findings.plan.settings
    last_round = findings.rounds[-1]
    early = [each for each in findings.rounds if each.crowd == Crowd.MODELS]
    handover = early[-1].task_numbers.stop if early else 0
    with service.database.read() as connection:
        workers = results.count_workers(connection, job.id, last_round.task_numbers.stop)
        # The models go first, and no worker is in both crowds.
        models = results.count_workers(connection, job.id, handover)
        earlier = results.count_earlier(connection, job.id)
    return Report(
        title=job.title,
        question=job.question,
        rehearsal=job.is_rehearsal,
        revision=findings.revision,
        finished_at=moment(last_round.closed_at),
        n_items=job.n_items,
        k=settings.k,
        scale=settings.scale,
        confidence=settings.confidence,
        tasks=result.tasks,
        rounds=result.rounds,
        workers=workers,
        verdict=wording.verdict(result),
        certainty=wording.certainty(result),
        expected_recall=result.expected_recall,
        guarantee=result.guarantee,
        notes=result.notes,
        methods=methods(findings, workers - models, models, earlier),
    )


def list_places(service: Service, findings: Findings, limit: int, after: str | None) -> Page[Place]:
    """Best first. A cursor is the rank of the last place before the page."""
    indexes = range(len(findings.stored_ranking))[paging.position(after) :][: limit + 1]
    found = places(service, findings, indexes)
    return paging.page(found, limit, lambda place: place, lambda place: place.rank)


def all_places(service: Service, findings: Findings) -> Iterator[list[Place]]:
    everything = range(len(findings.stored_ranking))
    for start in everything[::_PLACES_AT_ONCE]:
        yield places(service, findings, everything[start : start + _PLACES_AT_ONCE])


def close_calls(service: Service, findings: Findings, each_side: int) -> list[Place]:
    """The items that are too close to call: those nearest to the cut, from above and below."""
    close, k = set(findings.result.too_close_to_call), len(findings.result.top)
    indexes = [index for index, row in enumerate(findings.stored_ranking) if row["id"] in close]
    inside = [index for index in indexes if index < k]
    return places(service, findings, inside[-each_side:] + indexes[len(inside) :][:each_side])


def places(service: Service, findings: Findings, indexes: Sequence[int]) -> list[Place]:
    """`indexes` count from 0 down the ranking."""
    standings = [findings.standing(index) for index in indexes]
    with service.database.read() as connection:
        items = results.items_at(connection, findings.job.id, [each.id for each in standings])
    if len(items) < len(standings):
        raise NotFoundError("This job has just been deleted.")
    close, k = set(findings.result.too_close_to_call), len(findings.result.top)
    cutoff = findings.standing(k - 1).score
    return [
        Place(
            **vars(standing) | items[standing.id].content | {"id": items[standing.id].public_id},
            rank=index + 1,
            in_top=index < k,
            too_close_to_call=standing.id in close,
            reason=wording.reason(findings, standing, cutoff),
        )
        for index, standing in zip(indexes, standings, strict=True)
    ]

"""The routes for a job's result, its exports and its share link."""

from collections.abc import Iterator
from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse

from shortlist.api.dependencies import After, Id, Limit, Requester, TheService, base_url
from shortlist.errors import NotFoundError
from shortlist.jobs import exports, reports, results, sharing
from shortlist.jobs.paging import DEFAULT_PAGE_SIZE
from shortlist.schemas.base import Page
from shortlist.schemas.jobs import JobResult
from shortlist.schemas.results import Place, RankedReport, Report, Share

router = APIRouter(tags=["Results"])

Revision = Annotated[int | None, Query(ge=1, description="The latest, if left out.")]


class CsvResponse(StreamingResponse):
    media_type = "text/csv"


@router.get("/jobs/{job_id}/result")
def get_result(
    service: TheService, requester: Requester, job_id: Id, revision: Revision = None
) -> JobResult:
    """409 until the job is done."""
    return results.get_result(service, requester, job_id, revision)


@router.get("/jobs/{job_id}/report")
def get_report(
    service: TheService, requester: Requester, job_id: Id, revision: Revision = None
) -> Report:
    """How sure the result is, in plain words, and a methods paragraph."""
    return reports.report(service, results.get_findings(service, requester, job_id, revision))


@router.get("/jobs/{job_id}/ranking.csv", response_class=CsvResponse)
def export_ranking_csv(
    service: TheService, requester: Requester, job_id: Id, revision: Revision = None
) -> CsvResponse:
    """One row per item, best first."""
    findings = results.get_findings(service, requester, job_id, revision)
    return _csv("ranking.csv", exports.ranking_csv(service, findings))


@router.get("/jobs/{job_id}/ranking.json", response_model=RankedReport)
def export_ranking_json(
    service: TheService, requester: Requester, job_id: Id, revision: Revision = None
) -> StreamingResponse:
    """The report, with every item's place."""
    findings = results.get_findings(service, requester, job_id, revision)
    pieces = exports.ranking_json(service, findings)
    return StreamingResponse(pieces, 200, _saved_as("ranking.json"), "application/json")


@router.get("/jobs/{job_id}/answers.csv", response_class=CsvResponse)
def export_answers(
    service: TheService,
    requester: Requester,
    job_id: Id,
    answers_format: Annotated[
        exports.AnswersFormat, Query(alias="format", description="`crowd-kit` leaves ties out.")
    ] = "full",
) -> CsvResponse:
    """One row per counted answer."""
    name = "answers.csv" if answers_format == "full" else f"answers-{answers_format}.csv"
    return _csv(name, exports.answers_csv(service, requester, job_id, answers_format))


@router.put("/jobs/{job_id}/share")
def share_result(request: Request, service: TheService, requester: Requester, job_id: Id) -> Share:
    """Make a read-only link to the result, or return the one that there is."""
    return sharing.share(service, requester, job_id, base_url(request))


@router.get("/jobs/{job_id}/share")
def get_share(request: Request, service: TheService, requester: Requester, job_id: Id) -> Share:
    share = sharing.get_share(service, requester, job_id, base_url(request))
    if share is None:
        raise NotFoundError("This job's result is not shared; PUT this path to make a link.")
    return share


@router.delete("/jobs/{job_id}/share", status_code=204)
def stop_sharing(service: TheService, requester: Requester, job_id: Id) -> None:
    """Revoke the link. Sharing again makes a different one."""
    sharing.stop_sharing(service, requester, job_id)


@router.get("/shared/{code}")
def get_shared_report(service: TheService, code: Id) -> Report:
    """Needs no key."""
    return reports.report(service, sharing.shared_findings(service, code))


@router.get("/shared/{code}/ranking")
def list_shared_places(
    service: TheService, code: Id, limit: Limit = DEFAULT_PAGE_SIZE, after: After = None
) -> Page[Place]:
    """Best first. Needs no key."""
    return reports.list_places(service, sharing.shared_findings(service, code), limit, after)


def _csv(name: str, pieces: Iterator[str]) -> CsvResponse:
    return CsvResponse(pieces, headers=_saved_as(name))


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}

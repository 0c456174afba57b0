"""The result page, for its requester and for whoever has the share link."""

import math
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from shortlist.api.dependencies import Id, TheService, base_url
from shortlist.api.results import Revision
from shortlist.errors import ConflictError, NotFoundError
from shortlist.jobs import reports, results, sharing
from shortlist.jobs.results import Findings
from shortlist.jobs.service import Service
from shortlist.web.links import has_loopback_links
from shortlist.web.rendering import render
from shortlist.web.sessions import SignedIn

router = APIRouter()

PageNumber = Annotated[int, Query(ge=1)]

WINNERS_SHOWN = 30
"""The rest of a larger top k open the table below."""
CLOSE_CALLS_EACH_SIDE = 5
PLACES_PER_PAGE = 25


@router.get("/jobs/{job_id}/result")
def show_result(
    request: Request,
    service: TheService,
    requester: SignedIn,
    job_id: Id,
    revision: Revision = None,
    page: PageNumber = 1,
) -> Response:
    try:
        if revision:
            findings = results.get_findings(service, requester, job_id, revision)
        else:
            findings = results.newest_findings(service, requester, job_id)
    except ConflictError:  # The job's own page says why there is no result.
        return RedirectResponse(f"/jobs/{job_id}", HTTPStatus.SEE_OTHER)
    return render(
        request,
        "result.html",
        job=findings.job,
        revisions=findings.revisions,
        share=sharing.get_share(service, requester, job_id, base_url(request)),
        is_loopback=has_loopback_links(request),
        view=_view(service, findings, page),
    )


@router.post("/jobs/{job_id}/result/share")
def share_result(
    request: Request, service: TheService, requester: SignedIn, job_id: Id
) -> Response:
    sharing.share(service, requester, job_id, base_url(request))
    return RedirectResponse(f"/jobs/{job_id}/result#share", HTTPStatus.SEE_OTHER)


@router.post("/jobs/{job_id}/result/unshare")
def stop_sharing(service: TheService, requester: SignedIn, job_id: Id) -> Response:
    sharing.stop_sharing(service, requester, job_id)
    return RedirectResponse(f"/jobs/{job_id}/result#share", HTTPStatus.SEE_OTHER)


@router.get("/shared/{code}")
def show_shared(request: Request, service: TheService, code: Id, page: PageNumber = 1) -> Response:
    findings = sharing.shared_findings(service, code)
    return render(request, "shared_result.html", view=_view(service, findings, page))


def _view(service: Service, findings: Findings, page: int) -> dict[str, object]:
    """All that a shared page may show. Pages after the first hold only the table."""
    winners = range(min(len(findings.result.top), WINNERS_SHOWN))
    rest = range(len(winners), len(findings.stored_ranking))
    pages = math.ceil(len(rest) / PLACES_PER_PAGE)
    if page > pages:
        raise NotFoundError(f"This ranking ends on page {pages:,}.", field="page")
    start = (page - 1) * PLACES_PER_PAGE
    view: dict[str, object] = {
        "title": findings.job.title,
        "question": findings.job.question,
        "is_rehearsal": findings.job.is_rehearsal,
        "revision": findings.revision,
        "settings": findings.plan.settings,
        "page": page,
        "pages": pages,
        "rest": reports.places(service, findings, rest[start : start + PLACES_PER_PAGE]),
    }
    if page > 1:
        return view
    return view | {
        "report": reports.report(service, findings),
        "winners": reports.places(service, findings, winners),
        "close_calls": reports.close_calls(service, findings, CLOSE_CALLS_EACH_SIDE),
        "agreement": findings.result.agreement,
        "close_call_count": len(findings.result.too_close_to_call),
    }

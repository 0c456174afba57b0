"""A job's live view: panels that the page fetches again, each at its own pace.

To add one, write its template in templates/live/, name its loader in `_PANELS`, and place it in
live/page.html.
"""

from collections.abc import Callable
from dataclasses import dataclass

from fastapi import APIRouter, Request, Response

from shortlist.api.dependencies import After, Id, TheService
from shortlist.errors import NotFoundError
from shortlist.jobs import content, progress, roster, views
from shortlist.jobs.paging import MAX_PAGE_SIZE
from shortlist.jobs.service import Service
from shortlist.schemas.jobs import Job
from shortlist.web.links import is_loopback, join_link, qr_svg
from shortlist.web.rendering import render
from shortlist.web.sessions import SignedIn

router = APIRouter()

RUNNERS_UP_SHOWN = 5
MOST_STANDINGS = 30
WORKERS_PER_PAGE = 15


@dataclass(frozen=True)
class _Viewing:
    request: Request
    service: Service
    requester: int
    job: Job
    after: str | None = None


def _overview(at: _Viewing) -> dict[str, object]:
    link = join_link(at.request, at.job.join_code)
    return {
        "progress": progress.get_progress(at.service, at.requester, at.job.id),
        "rounds": views.list_rounds(at.service, at.requester, at.job.id, MAX_PAGE_SIZE).data,
        "link": link,
        "is_loopback": is_loopback(link),
        "qr_svg": qr_svg,
    }


def _standings(at: _Viewing) -> dict[str, object]:
    limit = min(at.job.settings.k + RUNNERS_UP_SHOWN, MOST_STANDINGS)
    standings = progress.get_standings(at.service, at.requester, at.job.id, limit)
    ids = [standing.id for standing in standings.ranking]
    return {
        "standings": standings,
        "items": content.items_by_id(at.service, at.requester, at.job.id, ids),
    }


def _workers(at: _Viewing) -> dict[str, object]:
    workers = roster.list_workers(at.service, at.requester, at.job.id, WORKERS_PER_PAGE, at.after)
    return {"workers": workers, "is_first_page": not at.after}


_PANELS: dict[str, Callable[[_Viewing], dict[str, object]]] = {
    "overview": _overview,
    "standings": _standings,
    "workers": _workers,
}


@router.get("/jobs/{job_id}")
def show_job(request: Request, service: TheService, requester: SignedIn, job_id: Id) -> Response:
    job = views.get_job(service, requester, job_id)
    overview = _overview(_Viewing(request, service, requester, job))
    return render(request, "live/page.html", status_code=200, job=job, **overview)


@router.get("/jobs/{job_id}/panels/{name}")
def show_panel(
    request: Request,
    service: TheService,
    requester: SignedIn,
    job_id: Id,
    name: str,
    after: After = None,
) -> Response:
    if name not in _PANELS:
        raise NotFoundError("A job's page has no such panel.")
    job = views.get_job(service, requester, job_id)
    shown = _PANELS[name](_Viewing(request, service, requester, job, after))
    return render(request, f"live/{name}.html", status_code=200, job=job, **shown)

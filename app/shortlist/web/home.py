"""The home page: a requester's jobs."""

from fastapi import APIRouter, Request, Response

from shortlist.api.dependencies import After, TheService
from shortlist.jobs import views
from shortlist.web.rendering import render
from shortlist.web.sessions import SignedIn

router = APIRouter()


@router.get("/")
def list_jobs(
    request: Request, service: TheService, requester: SignedIn, after: After = None
) -> Response:
    jobs = views.list_jobs(service, requester, after=after)
    return render(request, "home.html", jobs=jobs, is_first_page=after is None)

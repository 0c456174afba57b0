"""The worker page, and its preview for requesters. The work itself goes through /v1."""

from http import HTTPStatus

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from shortlist.api.dependencies import Id, TheService
from shortlist.jobs import previews
from shortlist.schemas.rules import WorkRules
from shortlist.web.rendering import render
from shortlist.web.sessions import SignedIn

router = APIRouter()


@router.get("/join")
def ask_for_code(request: Request, service: TheService, code: str = "") -> Response:
    tidy = _tidy(code)
    if tidy and previews.introduce(service, tidy):
        return RedirectResponse(f"/join/{tidy}", HTTPStatus.SEE_OTHER)
    return render(request, "join.html", typed=code[:200])


@router.get("/join/{code}")
def worker_page(request: Request, service: TheService, code: Id) -> Response:
    """A replaced code gets the page too, since a worker who joined with it may carry on."""
    tidy = _tidy(code)
    found = previews.introduce(service, tidy)
    if found is None:
        status = HTTPStatus.NOT_FOUND
        return render(request, "worker.html", status_code=status, title="Join", link={"code": tidy})
    job, introduction = found
    is_personal = tidy != job.join_code
    link = {
        "code": tidy,
        "door": {
            "job": job.public_id,
            "personal": is_personal,
            "parameters": [] if is_personal else _link_parameters(job.rules),
        },
        "finished": job.is_finished,
        "introduction": introduction.model_dump(),
    }
    return render(request, "worker.html", title=job.title, link=link)


@router.get("/jobs/{job_id}/preview")
def preview_job(request: Request, service: TheService, requester: SignedIn, job_id: Id) -> Response:
    preview = previews.preview_job(service, requester, job_id)
    return render(request, "preview.html", job_id=job_id, preview=preview.model_dump())


def _link_parameters(rules: object) -> list[str]:
    """Those that the job reads, the participant's first. No other leaves the browser."""
    recruiting = WorkRules.model_validate(rules).recruiting
    names = (recruiting.participant_parameter, recruiting.session_parameter) if recruiting else ()
    return [name for name in names if name]


def _tidy(code: str) -> str:
    """People type codes in groups and in either case, or paste the whole link."""
    last_part = code.partition("?")[0].strip().rstrip("/").rpartition("/")[2]
    return "".join(letter for letter in last_part.upper() if letter.isascii() and letter.isalnum())

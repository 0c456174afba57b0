"""Outside the API, a problem is shown as a page."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Any, cast
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

from shortlist.errors import ShortlistError
from shortlist.schemas.base import Problem
from shortlist.web.headers import SECURITY_HEADERS
from shortlist.web.rendering import render
from shortlist.web.sessions import SignedOutError

Handler = Callable[[Request, Any], Awaitable[Response]]

_API_ROOTS = ("v1", "healthz", "readyz", "metrics", "openapi.json")
_HEADINGS: dict[int, str] = {
    HTTPStatus.FORBIDDEN: "That is not allowed",
    HTTPStatus.NOT_FOUND: "Nothing here",
    HTTPStatus.CONFLICT: "Not possible right now",
    HTTPStatus.INTERNAL_SERVER_ERROR: "Something went wrong",
    HTTPStatus.SERVICE_UNAVAILABLE: "Back in a moment",
}


def install(app: FastAPI) -> None:
    for kind in (ShortlistError, RequestValidationError, HTTPException, Exception):
        app.exception_handler(kind)(_as_page(cast(Handler, app.exception_handlers[kind])))
    app.exception_handler(SignedOutError)(_ask_to_sign_in)


def _as_page(as_problem: Handler) -> Handler:
    async def handle(request: Request, error: Exception) -> Response:
        response = await as_problem(request, error)
        if request.url.path.removeprefix("/").partition("/")[0] not in _API_ROOTS:
            response = _page(request, response)
        # The reply to a crash leaves from outside all middleware.
        response.headers.update(SECURITY_HEADERS)
        return response

    return handle


def _page(request: Request, refusal: Response) -> Response:
    problem = Problem.model_validate_json(bytes(refusal.body))
    is_bare = problem.detail == problem.title
    page = render(
        request,
        "error.html",
        status_code=problem.status,
        heading=_HEADINGS.get(problem.status, "That did not work"),
        detail="Check the address, or ask for the link again." if is_bare else problem.detail,
    )
    for name, value in refusal.headers.items():
        page.headers.setdefault(name, value)
    return page


async def _ask_to_sign_in(request: Request, _: Exception) -> Response:
    wanted = f"{request.url.path}?{request.url.query}".removesuffix("?")
    comes_back = request.method == "GET" and wanted != "/"
    query = f"?{urlencode({'next': wanted})}" if comes_back else ""
    return RedirectResponse(f"/sign-in{query}", HTTPStatus.SEE_OTHER)

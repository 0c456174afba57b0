"""The ways in and out: signing in, one-time links and signing out."""

import re
from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from shortlist.api import cookies
from shortlist.api.dependencies import Id, TheService
from shortlist.errors import InvalidInputError, ShortlistError
from shortlist.jobs import account_links, accounts, passwords, sessions
from shortlist.jobs.identifiers import new_secret
from shortlist.jobs.service import Service
from shortlist.web.rendering import render
from shortlist.web.sessions import check_form, set_cookie

router = APIRouter(dependencies=[Depends(check_form)])

Typed = Annotated[str, Form()]
Destination = Annotated[str, Query(alias="next")]

# Browsers read `//host` and `/\host` as another site, and drop tabs and line breaks first.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


@router.get("/sign-in")
def sign_in_form(request: Request, service: TheService, destination: Destination = "/") -> Response:
    if sessions.account_of(service, cookies.session_secret(request)):
        return _go_to(destination)
    return _form(request, "sign_in.html")


@router.post("/sign-in")
def sign_in(
    request: Request,
    service: TheService,
    name: Typed = "",
    password: Typed = "",
    destination: Destination = "/",
) -> Response:
    try:
        return enter(request, accounts.sign_in(service, name, password), destination)
    except (InvalidInputError, accounts.ThrottledError) as error:
        return _form(request, "sign_in.html", name, error)


@router.post("/sign-out")
def sign_out(request: Request, service: TheService) -> Response:
    sessions.end(service, cookies.session_secret(request))
    response = _go_to("/sign-in")
    response.delete_cookie(cookies.SESSION_COOKIE)
    return response


@router.get("/welcome/{token}")
def welcome_form(request: Request, service: TheService, token: Id) -> Response:
    return _welcome(request, service, token)


@router.post("/welcome/{token}")
def redeem_link(
    request: Request, service: TheService, token: Id, name: Typed = "", password: Typed = ""
) -> Response:
    try:
        return enter(request, account_links.redeem(service, token, name, password))
    except InvalidInputError as error:
        return _welcome(request, service, token, name, error)


def enter(request: Request, session_secret: str, destination: str = "/") -> Response:
    response = _go_to(destination)
    set_cookie(request, response, session_secret)
    return response


def form_status(error: ShortlistError | None) -> HTTPStatus:
    if isinstance(error, accounts.ThrottledError):
        return HTTPStatus.TOO_MANY_REQUESTS
    return HTTPStatus.UNPROCESSABLE_ENTITY if error else HTTPStatus.OK


def _go_to(destination: str) -> Response:
    path = destination if _OWN_PATH.fullmatch(destination) else "/"
    return RedirectResponse(path, HTTPStatus.SEE_OTHER)


def _welcome(
    request: Request,
    service: Service,
    token: str,
    name: str = "",
    error: ShortlistError | None = None,
) -> Response:
    welcome = account_links.look_up(service, token)
    return _form(
        request, "welcome.html", name, error, welcome=welcome, min_length=passwords.MIN_LENGTH
    )


def _form(
    request: Request,
    template: str,
    name: str = "",
    error: ShortlistError | None = None,
    **context: object,
) -> Response:
    """A visitor gets a cookie that opens nothing, so that these forms have a CSRF token too."""
    secret = cookies.session_secret(request) or new_secret("visitor")
    request.state.session_secret = secret
    response = render(
        request, template, status_code=form_status(error), name=name, error=error, **context
    )
    set_cookie(request, response, secret)
    return response

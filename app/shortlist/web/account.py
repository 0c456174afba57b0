"""The account page: API keys, invitations and the password."""

from http import HTTPStatus
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from shortlist.api.dependencies import After, Id, TheService, base_url
from shortlist.errors import InvalidInputError, ShortlistError
from shortlist.jobs import account_links, accounts, keys, passwords
from shortlist.jobs.service import Service
from shortlist.schemas.base import NoNul
from shortlist.web.links import has_loopback_links
from shortlist.web.rendering import render
from shortlist.web.sessions import SignedIn
from shortlist.web.sign_in import Typed, enter, form_status

router = APIRouter(prefix="/account")

Label = Annotated[str, Form(max_length=200), NoNul]


@router.get("")
def show_account(
    request: Request, service: TheService, requester: SignedIn, after: After = None
) -> Response:
    return _page(request, service, requester, after=after)


@router.post("/keys")
def create_key(
    request: Request, service: TheService, requester: SignedIn, name: Label = ""
) -> Response:
    key = keys.create_key(service, requester, name.strip() or "key")
    return _page(request, service, requester, new_key=key.key)


@router.post("/keys/{key_id}/revoke")
def revoke_key(service: TheService, requester: SignedIn, key_id: Id) -> Response:
    keys.revoke_key(service, requester, key_id)
    return RedirectResponse("/account#keys", HTTPStatus.SEE_OTHER)


@router.post("/invitations")
def invite(
    request: Request, service: TheService, requester: SignedIn, note: Label = ""
) -> Response:
    link = account_links.invite(service, requester, note.strip(), base_url(request))
    return _page(request, service, requester, new_link=link)


@router.post("/invitations/{invitation_id}/withdraw")
def withdraw_invitation(service: TheService, requester: SignedIn, invitation_id: Id) -> Response:
    account_links.withdraw_invitation(service, requester, invitation_id)
    return RedirectResponse("/account#invitations", HTTPStatus.SEE_OTHER)


@router.post("/password")
def change_password(
    request: Request,
    service: TheService,
    requester: SignedIn,
    current: Typed = "",
    password: Typed = "",
) -> Response:
    try:
        secret = accounts.change_password(service, requester, current, password)
    except (InvalidInputError, accounts.ThrottledError) as error:
        return _page(request, service, requester, error=error)
    return enter(request, secret, "/account?changed=password#password")


def _page(
    request: Request,
    service: Service,
    requester: int,
    *,
    after: str | None = None,
    new_key: str | None = None,
    new_link: str | None = None,
    error: ShortlistError | None = None,
) -> Response:
    return render(
        request,
        "account.html",
        status_code=form_status(error),
        keys=keys.list_keys(service, requester, after=after),
        invitations=account_links.list_invitations(service, requester),
        invitation_seconds=account_links.INVITATION_SECONDS,
        new_key=new_key,
        new_link=new_link,
        is_loopback=has_loopback_links(request),
        error=error,
        min_length=passwords.MIN_LENGTH,
    )

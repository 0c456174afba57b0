"""The browser's session cookie, and the proof that a request comes from one of our own pages."""

from hmac import compare_digest

from fastapi import Request

from shortlist.errors import ForbiddenError
from shortlist.jobs.identifiers import digest

SESSION_COOKIE = "shortlist_session"
CSRF_HEADER = "X-CSRF-Token"
CSRF_FIELD = "csrf_token"
SAFE_METHODS = ("GET", "HEAD")


def session_secret(request: Request) -> str:
    """The cookie's value, or the one that the reply is about to set. Empty if there is none."""
    return getattr(request.state, "session_secret", request.cookies.get(SESSION_COOKIE, ""))


def csrf_token(request: Request) -> str:
    return csrf_token_for(session_secret(request))


def csrf_token_for(secret: str) -> str:
    """Another site can make a browser send the cookie, but cannot read it to work this out."""
    return digest(f"csrf:{secret}")


def check_csrf(request: Request, sent: str) -> None:
    if request.method in SAFE_METHODS:
        return
    if not (
        session_secret(request) and compare_digest(sent.encode(), csrf_token(request).encode())
    ):
        raise ForbiddenError(
            "This request came from an outdated page or from another site. "
            "Reload the page, with cookies allowed, and try again."
        )

"""Requesters and the API keys that identify them."""

from sqlalchemy import Connection

from shortlist.errors import NotFoundError, UnauthorizedError
from shortlist.jobs import paging
from shortlist.jobs.identifiers import digest, new_id, new_secret
from shortlist.jobs.service import Service, moment
from shortlist.schemas.base import Page
from shortlist.schemas.keys import Key, NewKey
from shortlist.store import requesters
from shortlist.store.database import lock_setup

FIRST_REQUESTER = "admin"


def authenticate(service: Service, key: str) -> int:
    with service.database.read() as connection:
        requester = requesters.owner_of_key(connection, digest(key))
    if requester is None:
        raise UnauthorizedError(
            "This API key is unknown or revoked; make one with `shortlist keys`."
        )
    return requester


def install_first_key(service: Service) -> str | None:
    """Give the first requester the configured key. Returns the key if one had to be made."""
    configured = service.config.api_key
    with service.database.write() as connection:
        lock_setup(connection)
        requester = _first_requester(service, connection)
        is_new = not requesters.has_had_a_key(connection, requester)
        if configured is None:
            return _issue(service, connection, requester, "first key").key if is_new else None
        # A revoked key stays revoked, even if it is still in the environment.
        if not requesters.was_issued(connection, digest(configured.get_secret_value())):
            _issue(service, connection, requester, "configured key", configured.get_secret_value())
    return None


def first_requester(service: Service) -> int:
    with service.database.write() as connection:
        lock_setup(connection)
        return _first_requester(service, connection)


def requester_named(service: Service, name: str) -> int:
    """Made if there is none yet."""
    with service.database.write() as connection:
        lock_setup(connection)
        # The first requester is the operator's, whoever happens to be named first.
        _first_requester(service, connection)
        return requesters.named(connection, name) or requesters.add(
            connection, name, service.clock()
        )


def create_key(service: Service, requester: int, name: str) -> NewKey:
    with service.database.write() as connection:
        return _issue(service, connection, requester, name)


def list_keys(
    service: Service,
    requester: int,
    limit: int = paging.DEFAULT_PAGE_SIZE,
    after: str | None = None,
) -> Page[Key]:
    with service.database.read() as connection:
        rows = requesters.keys(connection, requester, paging.position(after), limit + 1)
    return paging.page(rows, limit, _show, lambda row: row.id)


def revoke_key(service: Service, requester: int, key_id: str) -> None:
    with service.database.write() as connection:
        if not requesters.revoke_key(connection, requester, key_id, service.clock()):
            raise NotFoundError("You have no key with this id; list your keys to find it.")


def _first_requester(service: Service, connection: Connection) -> int:
    return requesters.first(connection) or requesters.add(
        connection, FIRST_REQUESTER, service.clock()
    )


def _issue(
    service: Service, connection: Connection, requester: int, name: str, secret: str | None = None
) -> NewKey:
    now, key_id, secret = service.clock(), new_id("key"), secret or new_secret("sl")
    requesters.add_key(connection, requester, key_id, name, digest(secret), now)
    return NewKey(id=key_id, name=name, created_at=moment(now), revoked_at=None, key=secret)


def _show(row: requesters.KeyRow) -> Key:
    return Key(
        id=row.public_id,
        name=row.name,
        created_at=moment(row.created_at),
        revoked_at=moment(row.revoked_at),
    )

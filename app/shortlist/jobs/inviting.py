"""Personal invitations: a join code for one person, who is never shown their own items."""

from collections.abc import Sequence

from shortlist.errors import ConflictError, InvalidInputError, NotFoundError
from shortlist.jobs import paging
from shortlist.jobs.identifiers import new_join_code
from shortlist.jobs.ownership import changing, reading
from shortlist.jobs.service import Service
from shortlist.schemas.base import Page
from shortlist.schemas.oversight import Invitation, Invitations, Invitee
from shortlist.store import audit, invitations, items


def invite(service: Service, requester: int, job_id: str, people: Sequence[Invitee]) -> Invitations:
    made = [Invitation(**dict(person), join_code=new_join_code(), worker=None) for person in people]
    with changing(service, requester, job_id) as (connection, job):
        if job.is_rehearsal:
            raise ConflictError("Nobody can join a rehearsal; invite them to the real job.")
        positions = {item: place for place, item in enumerate(items.ids(connection, job.id))}
        for index, person in enumerate(people):
            if missing := set(person.own_items) - positions.keys():
                raise InvalidInputError(
                    f"This job has no item {min(missing)!r}, which {person.name!r} is said to own.",
                    field=f"invitees/{index}/own_items",
                )
        entries = [
            (each.join_code, each.name, [positions[item] for item in each.own_items])
            for each in made
        ]
        invitations.add(connection, job.id, entries)
        audit.record(connection, job.id, service.clock(), "invite", {"people": len(made)})
    return Invitations(invitations=made)


def list_invitations(
    service: Service,
    requester: int,
    job_id: str,
    limit: int = paging.DEFAULT_PAGE_SIZE,
    after: str | None = None,
) -> Page[Invitation]:
    with reading(service, requester, job_id) as (connection, job):
        rows = invitations.of_job(connection, job.id, paging.position(after), limit + 1)
        ids = items.ids(connection, job.id) if any(row.own_items for row in rows) else []

    def show(row: invitations.InvitationRow) -> Invitation:
        own = [ids[position] for position in row.own_items]
        return Invitation(name=row.name, join_code=row.join_code, own_items=own, worker=row.worker)

    return paging.page(rows, limit, show, lambda row: row.id)


def revoke(service: Service, requester: int, job_id: str, join_code: str) -> None:
    """The code admits nobody from now on. A worker who has used it carries on until blocked."""
    with changing(service, requester, job_id) as (connection, job):
        if not invitations.remove(connection, job.id, join_code):
            raise NotFoundError("This job has no invitation with this code.")
        audit.record(connection, job.id, service.clock(), "revoke_invitation", {})

"""Becoming a worker: joining a job, learning what it asks, and consenting."""

from sqlalchemy import Connection

from shortlist.errors import ConflictError, ForbiddenError, NotFoundError, UnauthorizedError
from shortlist.jobs import content, recruiting
from shortlist.jobs.identifiers import digest, new_id, new_secret
from shortlist.jobs.service import Service
from shortlist.jobs.shifts import UNKNOWN_TOKEN, shift_of
from shortlist.schemas.rules import WorkRules
from shortlist.schemas.work import Briefing, JoinRequest, NewWorker
from shortlist.store import invitations, jobs, known_tasks, workers
from shortlist.store.database import lock_job
from shortlist.store.invitations import InvitationRow
from shortlist.store.jobs import JobRow
from shortlist.store.states import Crowd, Stage


def join(service: Service, request: JoinRequest) -> NewWorker:
    """An invitation or a participant id that was used before gives the same worker again."""
    code, now = request.join_code.strip().upper(), service.clock()
    with service.database.write() as connection:
        # Locked, so that two joins at once cannot pass a limit or make one person twice.
        lock_job(connection, _admit(connection, code)[0].id)
        job, invitation = _admit(connection, code)
        if invitation:
            return _accept(connection, job, invitation, now)
        if code == job.model_join_code:
            model = {"name": request.name, "crowd": Crowd.MODELS, "stage": Stage.WORKING}
            return enrol(connection, job, now, "m", **model)[1]
        rules = WorkRules.model_validate(job.rules)
        if rules.invited_only:
            raise ForbiddenError("This job is by invitation; ask the requester for your own link.")
        participant, session = recruiting.identify(rules, request)
        if participant and (known := workers.as_participant(connection, job.id, participant)):
            return _readmit(connection, known.id, known.public_id)
        if rules.max_workers and workers.count_people(connection, job.id) >= rules.max_workers:
            raise ConflictError("This job has all the workers that it allows.")
        columns = {"name": request.name, "participant": participant, "session": session}
        return enrol(connection, job, now, "w", **columns)[1]


def job_with_code(connection: Connection, code: str) -> tuple[JobRow | None, InvitationRow | None]:
    if invitation := invitations.with_code(connection, code):
        return jobs.get(connection, invitation.job_id), invitation
    return jobs.with_join_code(connection, code), None


def enrol(
    connection: Connection, job: JobRow, now: float, kind: str, **columns: object
) -> tuple[int, NewWorker]:
    worker = NewWorker(id=new_id(kind), token=new_secret("slw"))
    row_id = workers.add(
        connection,
        job.id,
        now,
        public_id=worker.id,
        token_hash=digest(worker.token),
        **{
            "stage": Stage.CONSENT if job.consent else _after_consent(connection, job.id),
            **columns,
        },
    )
    return row_id, worker


def consent(service: Service, token: str, agreed: bool) -> Briefing:
    """Record a worker's choice. One who declined may still agree; one who agreed has done so."""
    with shift_of(service, token) as shift:
        if shift.worker.stage in (Stage.CONSENT, Stage.NO_CONSENT):
            following = _after_consent(shift.connection, shift.worker.job_id)
            shift.changes["stage"] = following if agreed else Stage.NO_CONSENT
            shift.changes["consented_at"] = shift.now if agreed else None
    return briefing(service, token)


def briefing(service: Service, token: str) -> Briefing:
    with service.database.read() as connection:
        worker = workers.find(connection, digest(token))
        job = jobs.get(connection, worker.job_id) if worker else None
    if worker is None or job is None:
        raise UnauthorizedError(UNKNOWN_TOKEN)
    rules = WorkRules.model_validate(job.rules)
    return Briefing(
        id=worker.public_id,
        title=job.title,
        question=job.question,
        instructions=job.instructions,
        context=content.shown(job.context) if job.context else None,
        kind="rate" if job.scale else "compare",
        scale=(job.scale[0], job.scale[1]) if job.scale else None,
        ties=rules.ties,
        skips=rules.skips,
        quota=rules.quota if worker.crowd == Crowd.PEOPLE else None,
        answered=worker.answered,
        consent=job.consent,
        needs_consent=worker.stage == Stage.CONSENT,
        max_wait_seconds=rules.max_wait_seconds,
    )


def _admit(connection: Connection, code: str) -> tuple[JobRow, InvitationRow | None]:
    job, invitation = job_with_code(connection, code)
    if job is None:
        raise NotFoundError(
            "No job has this join code; ask the requester for the current one.", field="join_code"
        )
    return job, invitation


def _accept(
    connection: Connection, job: JobRow, invitation: InvitationRow, now: float
) -> NewWorker:
    if invitation.worker_id and invitation.worker:
        return _readmit(connection, invitation.worker_id, invitation.worker)
    own_items = invitation.own_items or None
    row_id, worker = enrol(connection, job, now, "w", name=invitation.name, own_items=own_items)
    invitations.accept(connection, invitation.id, row_id)
    return worker


def _readmit(connection: Connection, row_id: int, public_id: str) -> NewWorker:
    """Only a token's hash is kept, so the old one is replaced."""
    worker = NewWorker(id=public_id, token=new_secret("slw"))
    workers.change(connection, row_id, token_hash=digest(worker.token))
    return worker


def _after_consent(connection: Connection, job_id: int) -> Stage:
    return Stage.PRACTICE if known_tasks.next_practice(connection, job_id, 0) else Stage.WORKING

"""Handing tasks to workers, and taking them back."""

from shortlist.errors import NotFoundError
from shortlist.jobs.identifiers import task_id
from shortlist.jobs.picking import pick
from shortlist.jobs.presence import ACTIVE_SECONDS
from shortlist.jobs.service import Service
from shortlist.jobs.shifts import Shift, shift_of
from shortlist.schemas.work import HandedBack, LeaseRequest, Leases
from shortlist.store import leases, tasks, workers
from shortlist.store.leases import Held
from shortlist.store.states import JobStatus, LeaseEnd

RETRY_SECONDS = {"between_rounds": 0.25, "leased_out": 0.5, "paused": 2.0, "nothing_new": 2.0}


def lease(service: Service, token: str, request: LeaseRequest) -> Leases:
    """Up to `count` tasks: the worker's own live leases, then new ones."""
    with shift_of(service, token) as shift:
        worker, quota = shift.worker, shift.rules.quota
        if worker.job_status in (JobStatus.DONE, JobStatus.CANCELLED):
            return Leases(state="done", tasks=[], retry_after=0)
        if quota is not None and worker.answered >= quota:
            return Leases(state="quota", tasks=[], retry_after=0)
        if worker.job_status == JobStatus.PAUSED:
            return _wait("paused")
        if not shift.is_open(worker.round):
            return _wait("between_rounds")
        count = _allowance(shift, request)
        held = _live_leases(shift)[:count]
        expiries = {own.task: own.expires_at for own in held}
        until = shift.now + shift.rules.lease_seconds
        hand = pick(shift, count - len(held), {own.pair for own in held}, until)
        leases.record(shift.connection, worker.job_id, hand.numbers, shift.now)
        expiries |= dict.fromkeys(hand.numbers, until)
        if expiries:
            shift.changes["exhausted_round"] = None
            return Leases(state="work", tasks=shift.show(expiries), retry_after=0)
        return _wait("leased_out" if hand.was_outrun else _why_nothing(shift))


def hand_back(service: Service, token: str, public_id: str | None = None) -> HandedBack:
    """Give up one live lease, or all of them, so that others need not wait for the expiry."""
    with shift_of(service, token) as shift:
        connection, worker = shift.connection, shift.worker
        held = _live_leases(shift)
        if public_id is not None:
            number = shift.number_of(public_id)
            if number is None or not leases.granted(connection, worker.job_id, [number], worker.id):
                raise NotFoundError("This task was never leased to you.", field="task")
            held = [own for own in held if own.task == number]
        # Under the lock again, since an earlier holder's answer may have just come in.
        locked = tasks.lock(connection, worker.job_id, [own.task for own in held])
        numbers = [task.number for task in locked.values() if task.holder_id == worker.id]
        tasks.release(connection, worker.job_id, numbers)
        leases.end(connection, [own.id for own in held], LeaseEnd.HANDED_BACK, shift.now)
        shift.changes["look_after"] = 0
        return HandedBack(tasks=[task_id(worker.task_key, number) for number in numbers])


def _live_leases(shift: Shift) -> list[Held]:
    """The worker's live leases, oldest first. The rest are marked as lapsed on the way."""
    live, lapsed = [], []
    for own in leases.held(shift.connection, shift.worker.id):
        is_theirs = own.holder_id == shift.worker.id and shift.is_open(own.round)
        if is_theirs and own.expires_at > shift.now:
            live.append(own)
        else:
            lapsed.append(own.id)
    leases.end(shift.connection, lapsed, LeaseEnd.LAPSED, shift.now)
    return live


def _allowance(shift: Shift, request: LeaseRequest) -> int:
    count = request.count
    if shift.rules.quota is not None:
        count = min(count, shift.rules.quota - shift.worker.answered)
    if request.share and count > 1:
        since = shift.now - ACTIVE_SECONDS
        crowd = workers.count_seen_since(shift.connection, shift.worker.job_id, since) or 1
        count = max(1, shift.queue.count_available(at_most=count * crowd) // crowd)
    return count


def _why_nothing(shift: Shift) -> str:
    if not shift.queue.count_available(at_most=1):
        return "leased_out" if shift.queue.has_live_leases() else "between_rounds"
    shift.changes["exhausted_round"] = shift.worker.round
    return "nothing_new"


def _wait(reason: str) -> Leases:
    return Leases(state="wait", tasks=[], retry_after=RETRY_SECONDS[reason], reason=reason)

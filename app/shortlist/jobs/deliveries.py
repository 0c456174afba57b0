"""Emptying the outbox. An endpoint has one sender at a time, whichever process that is in."""

import random
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from shortlist.jobs import posting
from shortlist.jobs.posting import Outcome, Resolver
from shortlist.jobs.service import Service
from shortlist.retry_after import seconds_asked
from shortlist.store import webhooks
from shortlist.store.tables.webhooks import DeliveryStatus
from shortlist.store.webhooks import DeliveryRow, Endpoint

HOUR = 3600
RETRY_GAPS = (5, 300, 1800, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, 24 * HOUR)
JITTER = 0.1
ATTEMPT_SECONDS = 15.0
HOLD_SECONDS = 60
"""After this long an endpoint's sender is taken for dead, and another may send."""
PAUSE_SECONDS = 30
"""How long an overloaded or silent endpoint is left alone, unless it names a time."""
KEPT_SECONDS = 30 * 24 * HOUR
PRUNE_ROWS = 1000
SENDERS = 16
POLL_SECONDS = 0.25

_OVERLOADED = {429, 502, 503, 504}
_GONE = 410


def deliver_due(
    service: Service, *, resolve: Resolver = posting.look_up, seconds: float = ATTEMPT_SECONDS
) -> int:
    """Attempt what is due, and return the number of attempts.

    Attempts start for `seconds` and each may take as long, so a call lasts at most twice that.
    While a slow endpoint is waited for, new events still go out to the others.
    """
    _prune(service)
    last_start = time.monotonic() + seconds
    attempts = 0
    sending: dict[int, Future[bool]] = {}
    with ThreadPoolExecutor(SENDERS, thread_name_prefix="webhook") as pool:
        while time.monotonic() < last_start:
            with service.database.read() as connection:
                waiting = webhooks.waiting(connection, service.clock(), SENDERS - len(sending))
            for webhook_id in set(waiting) - sending.keys():
                sending[webhook_id] = pool.submit(_attempt, service, webhook_id, resolve, seconds)
            if not sending:
                break
            done = wait(sending.values(), POLL_SECONDS, FIRST_COMPLETED).done
            attempts += sum(sender.result() for sender in done)
            sending = {key: sender for key, sender in sending.items() if sender not in done}
    return attempts + sum(sender.result() for sender in sending.values())


def _attempt(service: Service, webhook_id: int, resolve: Resolver, seconds: float) -> bool:
    """Send an endpoint its oldest due event. Whether there was one for us to send."""
    with service.database.write() as connection:
        now = service.clock()
        endpoint = webhooks.hold(connection, webhook_id, now, now + HOLD_SECONDS)
        if endpoint is None:
            return False
        delivery = webhooks.first_due(connection, webhook_id, now)
        if delivery is None:
            webhooks.release(connection, endpoint, now)
            return False
    body = delivery.body.encode()
    outcome = posting.post(
        endpoint.url,
        posting.signed_headers(endpoint.secret, delivery.public_id, now, body),
        body,
        seconds=seconds,
        allow_private=service.config.allow_private_webhooks,
        resolve=resolve,
    )
    _record(service, endpoint, delivery, outcome)
    return True


def _record(service: Service, endpoint: Endpoint, delivery: DeliveryRow, outcome: Outcome) -> None:
    now = service.clock()
    status, due_at, pause = DeliveryStatus.FAILED, None, _pause(outcome, now)
    if outcome.status is not None and 200 <= outcome.status < 300:
        status, pause = DeliveryStatus.DELIVERED, 0
    elif outcome.status != _GONE and delivery.attempts < len(RETRY_GAPS):
        gap = RETRY_GAPS[delivery.attempts] * random.uniform(1, 1 + JITTER)
        status, due_at = DeliveryStatus.PENDING, now + max(gap, pause)
    with service.database.write() as connection:
        if webhooks.release(connection, endpoint, now + pause):
            if outcome.status == _GONE:
                webhooks.disable(connection, endpoint.id, now, "The endpoint is disabled.")
            webhooks.record_attempt(connection, delivery.id, status, outcome.text, due_at)


def _pause(outcome: Outcome, now: float) -> float:
    """How long to send this endpoint nothing, after a failure."""
    asked = seconds_asked(outcome.retry_after, now)
    if asked is not None:
        return min(asked, RETRY_GAPS[-1])
    return PAUSE_SECONDS if outcome.status is None or outcome.status in _OVERLOADED else 0


def _prune(service: Service) -> None:
    with service.database.read() as connection:
        old = webhooks.older_than(connection, service.clock() - KEPT_SECONDS, PRUNE_ROWS)
    if old:
        with service.database.write() as connection:
            webhooks.forget(connection, old)

"""Choosing which tasks a worker gets: pairs that are new to them, as far as there are any."""

from collections.abc import Callable
from dataclasses import dataclass, field

from shortlist.jobs.shifts import Shift
from shortlist.store import tasks
from shortlist.store.tasks import Offer

LOOK_AHEAD = 300
"""Tasks examined for a new pair before a repeat is allowed. Each costs one index probe."""
_WHOLE_ROUND = 2**62
_SPARE_OFFERS = 8
_ATTEMPTS = 4


def pick(shift: Shift, count: int, pairs_in_hand: set[int], until: float) -> list[int]:
    """Claim up to `count` tasks for the worker, and return their numbers."""
    worker, queue = shift.worker, shift.queue
    hand = _Hand(shift, count, pairs_in_hand, until)
    reach = LOOK_AHEAD if shift.rules.repeats else _WHOLE_ROUND
    # Pairs that a worker has passed over pile up at the front, so they resume where they stopped.
    if worker.look_after:
        hand.fill(lambda limit: queue.new_pairs(worker.id, limit, reach, worker.look_after))
    hand.fill(lambda limit: queue.new_pairs(worker.id, limit, reach))
    shift.changes["look_after"] = 0 if hand.wanted else hand.numbers[-1]
    if shift.rules.repeats:
        hand.fill(lambda limit: queue.any_pairs(worker.id, limit), allow_repeats=True)
    return hand.numbers


@dataclass
class _Hand:
    shift: Shift
    size: int
    pairs: set[int]
    until: float
    numbers: list[int] = field(default_factory=list)

    @property
    def wanted(self) -> int:
        return self.size - len(self.numbers)

    def fill(self, offered: Callable[[int], list[Offer]], allow_repeats: bool = False) -> None:
        # Some offers share a pair, and on PostgreSQL some go to other workers first.
        limit = 2 * self.wanted + _SPARE_OFFERS
        for _ in range(_ATTEMPTS):
            if not self.wanted:
                return
            offers = offered(limit)
            exhausted = len(offers) < limit
            while self.wanted and offers:
                self._claim(self._choose(offers, allow_repeats))
            if exhausted:
                return
            limit *= 4

    def _choose(self, offers: list[Offer], allow_repeats: bool) -> list[Offer]:
        """Take as many as are wanted off the front of `offers`."""
        chosen: list[Offer] = []
        pairs = set(self.pairs)
        while offers and len(chosen) < self.wanted:
            offer = offers.pop(0)
            if allow_repeats or offer.pair not in pairs:
                chosen.append(offer)
                pairs.add(offer.pair)
        return chosen

    def _claim(self, chosen: list[Offer]) -> None:
        if not chosen:
            return
        shift, numbers = self.shift, [offer.number for offer in chosen]
        won = tasks.claim(
            shift.connection, shift.worker.job_id, numbers, shift.worker.id, shift.now, self.until
        )
        self.numbers += [number for number in numbers if number in won]
        self.pairs |= {offer.pair for offer in chosen if offer.number in won}

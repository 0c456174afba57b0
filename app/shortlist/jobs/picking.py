"""Choosing which tasks a worker gets: pairs that are new to them, as far as there are any."""

from collections.abc import Callable
from dataclasses import dataclass, field

from shortlist.jobs.shifts import Shift
from shortlist.store.tasks import Offer

LOOK_AHEAD = 300
"""Tasks examined for a new pair before a repeat is allowed. Each costs one index probe."""
_WHOLE_ROUND = 2**62
_SPARE_OFFERS = 8
_ATTEMPTS = 4


def pick(shift: Shift, count: int, pairs_in_hand: set[int], until: float) -> "Hand":
    """Claim up to `count` tasks for the worker."""
    worker, queue = shift.worker, shift.queue
    hand = Hand(shift, count, pairs_in_hand, until)
    if not count:
        return hand
    reach = LOOK_AHEAD if shift.rules.repeats else _WHOLE_ROUND
    # Pairs that a worker has passed over pile up at the front, so they resume where they stopped.
    if worker.look_after:
        hand.fill(lambda limit: queue.new_pairs(worker.id, limit, reach, worker.look_after))
    hand.fill(lambda limit: queue.new_pairs(worker.id, limit, reach))
    shift.changes["look_after"] = 0 if hand.wanted else hand.numbers[-1]
    if shift.rules.repeats:
        hand.fill(lambda limit: queue.any_pairs(worker.id, limit), allow_repeats=True)
    return hand


@dataclass
class Hand:
    shift: Shift
    size: int
    pairs: set[int]
    until: float
    numbers: list[int] = field(default_factory=list)
    was_outrun: bool = False
    """Whether another worker took a task just as this one reached for it."""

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
            while self.wanted and (chosen := self._choose(offers, allow_repeats)):
                self._claim(chosen)
                offers = [offer for offer in offers if offer.number not in chosen]
            if exhausted:
                return
            limit *= 4

    def _choose(self, offers: list[Offer], allow_repeats: bool) -> dict[int, int]:
        """The pairs of the tasks to try for, by number: each pair once, unless it may repeat."""
        if allow_repeats:
            return dict(offers)
        firsts = {pair: number for number, pair in reversed(offers) if pair not in self.pairs}
        return {number: pair for pair, number in firsts.items()}

    def _claim(self, chosen: dict[int, int]) -> None:
        shift, hoped = self.shift, min(self.wanted, len(chosen))
        won = shift.queue.claim([*chosen], hoped, shift.worker.id, self.until)
        self.was_outrun |= len(won) < hoped
        self.numbers += sorted(won)
        self.pairs |= {chosen[number] for number in won}

"""Ask and tell: a job whose tasks you carry to the crowd yourself."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Generic, Literal, Unpack

import numpy as np

from shortlist.errors import ConflictError, InvalidInputError
from shortlist.library import steps
from shortlist.library.checkpoint import (
    Fingerprints,
    OpenRound,
    Progress,
    read_checkpoint,
    write_checkpoint,
)
from shortlist.library.earlier import Earlier, as_answers, read_votes
from shortlist.library.items import (
    Item,
    distinct_items,
    fingerprints,
    in_own_items,
    in_saved_order,
    listed_inputs,
)
from shortlist.library.options import Options, make_seed, whole_number
from shortlist.library.replies import allowed_replies, read_replies
from shortlist.ranking.history import Ints
from shortlist.ranking.plan import Plan
from shortlist.ranking.result import Result
from shortlist.ranking.settings import parse_settings

FilePath = str | PathLike[str]


@dataclass(frozen=True, slots=True)
class Task(Generic[Item]):
    id: int
    """Unique within the run, and the same after resuming."""
    round: int
    left: Item
    right: Item | None
    """None in a run of ratings."""
    input: Any = None
    """The test input on which to judge, in a run that has any."""

    @property
    def item(self) -> Item:
        """The item to rate."""
        return self.left


class ReplyError(InvalidInputError):
    """A reply that cannot be counted. `run` still holds every answer that could be."""

    run: "Run[Any]"
    replies: object
    """What the judge returned, in case it can be mended and told."""


class Run(Generic[Item]):
    """One job in this process. With a `checkpoint`, it resumes that file and saves every change."""

    def __init__(
        self,
        items: Iterable[Item],
        *,
        k: int,
        kind: Literal["compare", "rate"] = "compare",
        scale: tuple[float, float] | None = None,
        sigma: float | None = None,
        inputs: Iterable[Any] | None = None,
        seed: int | None = None,
        earlier: Earlier | None = None,
        checkpoint: FilePath | None = None,
        **options: Unpack[Options],
    ) -> None:
        if earlier is not None:
            options.setdefault("strategy", "contenders")
        settings = parse_settings({"k": k, "kind": kind, "scale": scale, "sigma": sigma, **options})
        votes = [] if earlier is None else read_votes(earlier)
        if votes and (kind, settings.strategy) != ("compare", "contenders"):
            raise InvalidInputError(
                'Only the strategy "contenders" can start from earlier comparisons.',
                field="earlier",
            )
        self._items, self._inputs = distinct_items(items), listed_inputs(inputs)
        self._checkpoint = None if checkpoint is None else Path(checkpoint)
        if self._checkpoint and self._checkpoint.exists():
            self._resume(self._checkpoint)
            steps.require_same(self._progress, settings, seed, as_answers(votes, self._items))
        else:
            answers = as_answers(votes, self._items)
            sizes = len(self._items), len(self._inputs)
            self._keep(steps.start(*sizes, settings, make_seed(seed), answers))

    @classmethod
    def load(
        cls, checkpoint: FilePath, items: Iterable[Item], inputs: Iterable[Any] | None = None
    ) -> "Run[Item]":
        """Resume a saved run with its own settings, and keep saving to the same file."""
        run = cls.__new__(cls)
        run._items, run._inputs = distinct_items(items), listed_inputs(inputs)
        run._checkpoint = Path(checkpoint)
        run._resume(run._checkpoint)
        return run

    def save(self, path: FilePath) -> None:
        write_checkpoint(Path(path), self._progress, self._fingerprints)

    @property
    def plan(self) -> Plan:
        return self._progress.history.plan

    @property
    def seed(self) -> int:
        return self._progress.history.seed

    @property
    def done(self) -> bool:
        return self._open_round() is None

    def ask(self, limit: int | None = None) -> list[Task[Item]]:
        """The open round's first `limit` tasks that are not yet told. Asking changes nothing."""
        current = self._open_round()
        if current is None:
            return []
        first_id = self._first_id()
        number = len(self._progress.history.rounds) + 1
        waiting = _waiting(current, limit, "limit")
        lefts, *rest = self._columns(current, waiting)
        if self.plan.settings.kind == "rate":
            rest.insert(0, [None] * len(lefts))
        rows = zip(waiting.tolist(), lefts, *rest, strict=True)
        return [Task(first_id + at, number, *shown) for at, *shown in rows]

    def tell(self, replies: Mapping[int, object]) -> None:
        """Count replies by task id, in any order and any number at a time.

        A task's first reply stands, so telling it again is harmless, and so is a reply that
        comes after its round has closed. The round closes once every task has been told.
        """
        if not isinstance(replies, Mapping):
            raise InvalidInputError("Tell a dict of replies by task id, such as {0: 'left'}.")
        current, first_id = self._open_round(), self._first_id()
        asked = first_id + (0 if current is None else len(current.told))
        for task_id in replies:
            if not isinstance(task_id, Integral) or not 0 <= int(task_id) < asked:
                raise InvalidInputError(f"No task has the id {task_id!r}. Use the ints from ask().")
        if current is not None:
            new = [i for i in replies if i >= first_id and not current.told[i - first_id]]
            self._count(current, np.array(new, int) - first_id, [replies[i] for i in new])
            self._open_round()

    def close_round(self) -> None:
        """Move on without the open round's missing replies, which count as no vote."""
        if self._progress.open_round is None:
            raise ConflictError("The run is done, so no round is open.")
        self._keep(steps.close_round(self._progress, self._progress.open_round.answers))

    def finish(
        self, judge: Callable[..., Iterable[object]], batch_size: int | None = None
    ) -> Result[Item]:
        """Put every remaining task to a judge like that of `top_k` or `top_k_rated`."""
        while (current := self._open_round()) is not None:
            waiting = _waiting(current, batch_size, "batch_size")
            returned = judge(*self._columns(current, waiting))
            self._count(current, waiting, self._one_reply_each(returned, len(waiting)))
        return self.result()

    def result(self) -> Result[Item]:
        if not self.done:
            raise ConflictError("A round is still open. Tell its tasks, or call close_round().")
        return in_own_items(self._progress.results[-1], self._items)

    def standings(self) -> Result[Item]:
        """The ranking by every answer so far, at any time. Unfinished, it has no guarantee."""
        self._open_round()
        return in_own_items(steps.standings(self._progress), self._items)

    def results(self) -> list[Result[Item]]:
        """The result before each extension, and the last one if the run is done."""
        self._open_round()
        return [in_own_items(result, self._items) for result in self._progress.results]

    def extend(self, budget: int, rounds: int | None = None) -> None:
        """Reopen a finished run for up to `budget` more tasks, keeping all of its answers."""
        if not self.done:
            raise ConflictError("Only a finished run can be extended. Finish this one first.")
        self._keep(steps.extend(self._progress, budget, rounds))

    @cached_property
    def _fingerprints(self) -> Fingerprints:
        return Fingerprints(fingerprints(self._items), fingerprints(self._inputs))

    def _columns(self, current: OpenRound, places: Ints) -> list[list[Any]]:
        """A judge's arguments: the items on each side, and then any inputs."""
        batch = current.answers.batch
        sides = [batch.left] if self.plan.settings.kind == "rate" else [batch.left, batch.right]
        columns = [[self._items[i] for i in side[places].tolist()] for side in sides]
        if current.inputs is not None:
            columns.append([self._inputs[i] for i in current.inputs[places].tolist()])
        return columns

    def _resume(self, path: Path) -> None:
        self._progress, saved = read_checkpoint(path)
        self._items = in_saved_order(self._items, saved.items, "items")
        self._inputs = in_saved_order(self._inputs, saved.inputs, "inputs")

    def _keep(self, progress: Progress) -> None:
        self._progress = progress
        if self._checkpoint is not None:
            self.save(self._checkpoint)

    def _open_round(self) -> OpenRound | None:
        """Closing is apart from counting, so that a crash between the two heals by itself."""
        current = self._progress.open_round
        if current is not None and current.told.all():
            self.close_round()
        return self._progress.open_round

    def _first_id(self) -> int:
        return sum(len(closed.answers.batch) for closed in self._progress.history.rounds)

    def _one_reply_each(self, returned: object, tasks: int) -> list[object]:
        if not isinstance(returned, Iterable) or isinstance(returned, str | Mapping | Set):
            raise self._reply_error(
                f"The judge returned {reprlib.repr(returned)}. "
                f"Return a list with one reply for each of the {tasks:,} tasks.",
                returned,
            )
        replies = list(returned)
        if len(replies) != tasks:
            raise self._reply_error(
                f"The judge returned {len(replies):,} replies for {tasks:,} tasks, so none was "
                "counted. Return one for each task, with None for no vote.",
                replies,
            )
        return replies

    def _count(self, current: OpenRound, places: Ints, replies: Sequence[object]) -> None:
        values, valid = read_replies(replies, self.plan.settings)
        current.answers.values[places[valid]] = values[valid]
        current.told[places[valid]] = True
        self._keep(self._progress)
        if not valid.all():
            at = int(np.argmin(valid))
            raise self._reply_error(
                f"The reply at position {at} (task {self._first_id() + places[at]}) is "
                f"{reprlib.repr(replies[at])}. Give {allowed_replies(self.plan.settings)}. "
                f"{np.count_nonzero(valid):,} of these {len(valid):,} replies were counted.",
                replies,
            )

    def _reply_error(self, detail: str, replies: object) -> ReplyError:
        error = ReplyError(detail, field="replies")
        error.run, error.replies = self, replies
        error.add_note("No earlier answer is lost: carry on with this error's `run`.")
        return error


def _waiting(current: OpenRound, limit: int | None, field: str) -> Ints:
    return np.flatnonzero(~current.told)[: None if limit is None else whole_number(limit, field)]

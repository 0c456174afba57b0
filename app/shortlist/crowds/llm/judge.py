"""The model as a judge for `top_k` and `top_k_rated`."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any
from weakref import finalize

from pydantic import ValidationError

from shortlist.crowds.llm.asking import Asker
from shortlist.crowds.llm.errors import NoVoteError
from shortlist.crowds.llm.images import data_url
from shortlist.crowds.llm.journal import Journal
from shortlist.crowds.llm.prompts import Brief, Case, Exhibit, Verdict
from shortlist.crowds.llm.report import JudgeReport, report_on
from shortlist.crowds.llm.settings import JudgeSettings
from shortlist.errors import InvalidInputError

_Row = tuple[list[object], tuple[object, ...]]
"""What to show of a task's items, and its input if it has one."""


class LLMJudge:
    """Pass it to `top_k` or, given a `scale`, to `top_k_rated`.

    A path or bytes are shown as an image, and anything else as text. `show(item)`, or
    `show(item, input)` where there are inputs, gives what to show in an item's place.
    `settings` are the fields of `JudgeSettings`. Calls run in threads, so an event loop that is
    already running does no harm.
    """

    def __init__(
        self,
        endpoint: str,
        model: str,
        question: str,
        *,
        instructions: str = "",
        context: object = None,
        scale: tuple[float, float] | None = None,
        ties: bool = True,
        show: Callable[..., object] | None = None,
        journal: str | PathLike[str] | None = None,
        **settings: Any,
    ) -> None:
        self._settings = _checked({"endpoint": endpoint, "model": model, **settings})
        if scale is not None and not (len(scale) == 2 and scale[0] < scale[1]):
            raise InvalidInputError("scale must be (low, high), the lower first.", field="scale")
        try:
            shown = None if context is None else _exhibit(context)
        except NoVoteError as failure:
            raise InvalidInputError(f"The context {failure}.", field="context") from failure
        self._brief = Brief(question, instructions, shown, scale, ties)
        self._show = show or (lambda item, *_: item)
        self._path = None if journal is None else Path(journal)
        self._memory = Journal(None)
        finalize(self, self._memory.close)
        self._batches_seen: Counter[str] = Counter()
        self._failures_in_a_row = 0
        self._votes = 0
        self._no_votes: Counter[str] = Counter()

    def __call__(
        self,
        lefts: Sequence[Any],
        rights: Sequence[Any] | None = None,
        inputs: Sequence[Any] | None = None,
    ) -> list[Any]:
        """A verdict or None for each position. With a scale, the lists are items and inputs."""
        if self._brief.scale and (rights is None or inputs is None):
            sides, inputs = [lefts], inputs if rights is None else rights
        elif not self._brief.scale and rights is not None:
            sides = [lefts, rights]
        else:
            raise InvalidInputError(
                "Give the judge a `scale` to rate items, and none to compare them.", field="scale"
            )
        tests = [()] * len(lefts) if inputs is None else [(test,) for test in inputs]
        rows = [
            ([self._show(item, *test) for item in items], test)
            for *items, test in zip(*sides, tests, strict=True)
        ]
        try:
            return self._judge_all(self._name_of(rows), rows)
        except BaseException:
            # What comes next is this run again, which must find its replies under the same names.
            self._batches_seen.clear()
            self._failures_in_a_row = 0
            raise

    def report(self) -> JudgeReport:
        with self._journal() as journal:
            return report_on(journal, self._settings, self._votes, self._no_votes)

    def _name_of(self, rows: Sequence[_Row]) -> str:
        """Tasks have no ids here. A batch is known by its content, and how often it has come."""
        digest = hashlib.sha256()
        for shown, test in rows:
            for value in (*shown, *test):
                digest.update(value if isinstance(value, bytes) else ascii(str(value)).encode())
        content = digest.hexdigest()
        self._batches_seen[content] += 1
        return f"{content} {self._batches_seen[content]}"

    def _judge_all(self, batch: str, rows: Sequence[_Row]) -> list[Verdict | None]:
        def judge(position: int) -> Verdict | NoVoteError:
            shown, test = rows[position]
            try:
                case = Case(tuple(map(_exhibit, shown)), *map(_exhibit, test))
                return asker.judge(f"{batch} {position}", case)
            except NoVoteError as failure:
                return failure

        outcomes: list[Verdict | NoVoteError] = []
        with self._journal() as journal:
            asker = Asker(self._settings, self._brief, journal)
            with asker.threads() as pool:
                for outcome in pool.map(judge, range(len(rows))):
                    outcomes.append(outcome)
                    if not isinstance(outcome, NoVoteError):
                        self._failures_in_a_row = 0
                        continue
                    self._failures_in_a_row += 1
                    if self._failures_in_a_row >= self._settings.max_failures:
                        raise asker.give_up(self._failures_in_a_row, outcome)
        failures = [outcome.reason for outcome in outcomes if isinstance(outcome, NoVoteError)]
        self._no_votes.update(failures)
        self._votes += len(outcomes) - len(failures)
        return [None if isinstance(outcome, NoVoteError) else outcome for outcome in outcomes]

    @contextmanager
    def _journal(self) -> Iterator[Journal]:
        """A file is held only during a call, so that a notebook's cell can be run again."""
        if self._path is None:
            yield self._memory
        else:
            with closing(Journal(self._path)) as journal:
                yield journal


def _exhibit(value: object) -> Exhibit:
    if isinstance(value, PathLike):
        value = Path(value).read_bytes()
    return Exhibit(image=data_url(value)) if isinstance(value, bytes) else Exhibit(str(value))


def _checked(settings: dict[str, Any]) -> JudgeSettings:
    try:
        return JudgeSettings(**settings)
    except ValidationError as error:
        fault = error.errors()[0]
    # Outside the handler, so that no chained error holds on to the API key.
    field = str(fault["loc"][0]) if fault["loc"] else None
    message = fault["msg"].removeprefix("Value error, ")
    raise InvalidInputError(f"{field}: {message}." if field else f"{message}.", field=field)

"""Comparisons that were made before a job, from a log of votes or a table of wins."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from shortlist.errors import InvalidInputError, LimitError
from shortlist.files.limits import MAX_COMPARISONS
from shortlist.files.table import Table, list_rows, plain_spaces, quote, read_table

Winner = Literal["left", "right", "tie"]

_FORMS = (("left", "right", "winner"), ("winner", "loser"))
_WINNERS: dict[str, Winner] = {"left": "left", "right": "right", "tie": "tie", "draw": "tie"}
_NO_VOTE = ("", "skip")
_FORMULA_GUARD = re.compile(r"\A'\s*(?=[=+\-@])")


class Comparison(NamedTuple):
    left: str
    right: str
    winner: Winner
    worker: str | None = None


@dataclass(frozen=True)
class ParsedComparisons:
    comparisons: list[Comparison]
    """One for each vote: a row with a count of 3 gives three."""
    items: list[str]
    """Every item compared, in order of first appearance."""
    warnings: list[str]


def parse_comparisons(data: bytes, filename: str) -> ParsedComparisons:
    """Read `left, right, winner` or `winner, loser`, each with optional `count` and `worker`."""
    table = read_table(data, filename, _FORMS)
    winners: list[Winner | None]
    if table.find("left") is not None and table.find("right") is not None:
        lefts, rights = table.names("left"), table.names("right")
        winners = _winners(table, lefts, rights)
    else:
        lefts, rights = table.names("winner"), table.names("loser")
        winners = ["left"] * len(lefts)
    lefts, rights = _unguarded(lefts), _unguarded(rights)
    counts = table.counts()
    if sum(counts) > MAX_COMPARISONS:
        raise LimitError(f"The file counts over {MAX_COMPARISONS:,} comparisons. Use a part of it.")
    comparisons: list[Comparison] = []
    left_out: dict[str, list[int]] = {}
    for row, left, right, winner, count, worker in zip(
        table.rows, lefts, rights, winners, counts, table.cells("worker"), strict=True
    ):
        if winner is None:
            left_out.setdefault("having no vote", []).append(row.number)
        elif left == right:
            left_out.setdefault("comparing an item with itself", []).append(row.number)
        else:
            comparisons += [Comparison(left, right, winner, worker or None)] * count
    if not comparisons:
        raise InvalidInputError("The file has no votes between two different items.")
    return ParsedComparisons(
        comparisons,
        list(dict.fromkeys(name for vote in comparisons for name in vote[:2])),
        table.warnings + [f"Left out for {why}: {list_rows(r)}." for why, r in left_out.items()],
    )


def _unguarded(names: list[str]) -> list[str]:
    """Exports, ours included, put an apostrophe before a name that looks like a formula."""
    return [_FORMULA_GUARD.sub("", name) for name in names]


def _winners(table: Table, lefts: list[str], rights: list[str]) -> list[Winner | None]:
    """The winner is a side, or else the name of one of the two items."""
    winners: list[Winner | None] = []
    for row, cell, left, right in zip(
        table.rows, table.cells("winner"), lefts, rights, strict=True
    ):
        if cell.casefold() in _WINNERS:
            winners.append(_WINNERS[cell.casefold()])
        elif plain_spaces(cell) in (left, right):
            winners.append("left" if plain_spaces(cell) == left else "right")
        elif cell.casefold() in _NO_VOTE:
            winners.append(None)
        else:
            raise InvalidInputError(
                f"Row {row.number} has {quote(cell)} as its winner. "
                "Write left, right, tie, or the name of one of the two items."
            )
    return winners

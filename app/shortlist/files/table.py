"""Finding the table in a file: its separator or sheet, its header and its rows."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from shortlist.errors import InvalidInputError, LimitError
from shortlist.files.formats import read_layouts
from shortlist.files.layout import Layout, Row, too_many_cells
from shortlist.files.limits import MAX_CELLS, MAX_COLUMNS

_LISTED = 10
_LONGEST_COLUMN_NAME = 100
_WORD_BREAK = re.compile(r"[\s_-]+|(?<=[a-z])(?=[A-Z])")


@dataclass(frozen=True)
class Table:
    columns: list[str]
    """Distinct and never empty: a column without a name is called by its number."""
    rows: list[Row]
    """Each with one cell per column."""
    has_header: bool
    warnings: list[str]

    def find(self, name: str) -> int | None:
        """The position of a column, named in any case."""
        if name in self.columns:
            return self.columns.index(name)
        keys = [column_key(column) for column in self.columns]
        return keys.index(column_key(name)) if column_key(name) in keys else None

    def first_of(self, names: Iterable[str]) -> str | None:
        """The first of these names that a column has."""
        return next((name for name in names if self.find(name) is not None), None)

    def require(self, name: str, field: str) -> str:
        """The column that the user chose in `field`, as the file spells it."""
        position = self.find(name)
        if position is None:
            found = list_some([quote(column) for column in self.columns])
            raise InvalidInputError(
                f"No column is named {quote(name)}. Choose: {found}.", field=field
            )
        return self.columns[position]

    def totals_row(self) -> int | None:
        """The number of the last row, if it seems to add up the others."""
        number, cells = self.rows[-1]
        labelled = cells[0].casefold().rstrip(":") in ("total", "totals", "grand total", "sum")
        return number if labelled and any(map(is_number, cells)) else None

    def cells(self, name: str) -> list[str]:
        """A column's values; all empty if there is no such column."""
        position = self.find(name)
        return ["" if position is None else row.cells[position] for row in self.rows]

    def names(self, column: str) -> list[str]:
        """A column in which every row names an item."""
        names = [plain_spaces(cell) for cell in self.cells(column)]
        if "" in names:
            number = self.rows[names.index("")].number
            raise InvalidInputError(f"Row {number} has no {column}. Fill it in or delete the row.")
        return names

    def numbers(self, column: str) -> list[float]:
        cells = self.cells(column)
        for row, cell in zip(self.rows, cells, strict=True):
            if not is_number(cell):
                raise InvalidInputError(
                    f"Row {row.number} has {quote(cell)} as its {column}. Write a number such as "
                    "1234.5, with a decimal point and no thousands separator."
                )
        return [float(cell) for cell in cells]

    def counts(self) -> list[int]:
        """How often each row counts: once, unless there is a `count` column."""
        if self.find("count") is None:
            return [1] * len(self.rows)
        cells = self.cells("count")
        numbers = [float(cell) if is_number(cell) else math.nan for cell in cells]
        for row, cell, number in zip(self.rows, cells, numbers, strict=True):
            # 1.000 is one in some countries and a thousand in others.
            if number < 0 or not number.is_integer() or re.fullmatch(r"[1-9]\d{0,2}\.000", cell):
                raise InvalidInputError(
                    f"Row {row.number} has {quote(cell)} as its count. Write a whole number, "
                    "0 or more, with no thousands separator."
                )
        return [int(number) for number in numbers]


def read_table(
    data: bytes,
    filename: str,
    forms: Sequence[Sequence[str]],
    advised: Sequence[Sequence[str]] = (),
) -> Table:
    """The table whose header has all the columns of one of `forms`, and at least one row.

    A refusal lists the `advised` forms, or else all of them.
    """
    layouts = read_layouts(data, filename)
    for layout, at in headers(layouts, lambda keys: any(set(f) <= set(keys) for f in forms)):
        table = build_table(layout, at)
        if not table.rows:
            raise InvalidInputError("The file has a header but no rows below it.")
        if number := table.totals_row():
            raise InvalidInputError(
                f"Row {number} looks like a row of totals. Delete it, or move it up if it is data."
            )
        return table
    wanted = "; or ".join(", ".join(form) for form in advised or forms)
    raise InvalidInputError(f"No header row was found. Name the columns: {wanted}.")


def headers(
    layouts: Iterable[Layout], fits: Callable[[list[str]], bool]
) -> Iterator[tuple[Layout, int]]:
    """Each layout and place in its head where the column keys of a row fit."""
    for layout in layouts:
        for at, row in enumerate(layout.head[:1] if layout.kind == "records" else layout.head):
            if fits([column_key(cell) for cell in row.cells[:MAX_COLUMNS]]):
                yield layout, at


def build_table(layout: Layout, header_at: int | None) -> Table:
    warnings = [layout.warning] if layout.warning else []
    rows = list(islice(layout.rows(), 0 if header_at is None else header_at + 1, None))
    header = [] if header_at is None else layout.head[header_at].cells
    if header_at:
        above = list_rows([row.number for row in layout.head[:header_at]])
        warnings.append(f"Left out above the header: {above}.")
    if header and layout.kind == "separated":
        _refuse_overflow(rows, len(header))
    used = {i for row in rows for i, cell in enumerate(row.cells) if cell}
    kept = sorted(used | {i for i, name in enumerate(header) if name})
    if len(kept) > MAX_COLUMNS:
        raise LimitError(f"The file has over {MAX_COLUMNS:,} columns. Put each entry in a row.")
    if len(kept) * len(rows) > MAX_CELLS:
        raise too_many_cells()
    columns: dict[str, None] = {}
    for i in kept:
        name = (header[i] if i < len(header) else "") or f"Column {i + 1}"
        while name in columns:
            name = f"{name} ({i + 1})"
        columns[name] = None
    for _, cells in rows:
        cells[:] = [cells[i] if i < len(cells) else "" for i in kept]
    return Table(list(columns), rows, header_at is not None, warnings)


def _refuse_overflow(rows: list[Row], width: int) -> None:
    if wide := [row.number for row in rows if any(row.cells[width:])]:
        raise InvalidInputError(
            f"The header has {width} columns, but there are more values in {list_rows(wide)}. "
            "Put quotes around any value that contains the separator."
        )


def column_key(name: str) -> str:
    """`Idea ID`, `idea_id` and `ideaId` are all `idea id`."""
    return _WORD_BREAK.sub(" ", name[:_LONGEST_COLUMN_NAME]).strip().casefold()


def plain_spaces(name: str) -> str:
    """Names copied from a web page carry no-break spaces, and would match nothing."""
    return name.replace("\N{NO-BREAK SPACE}", " ")


def is_number(cell: str) -> bool:
    try:
        return math.isfinite(float(cell))
    except ValueError:
        return False


def quote(value: str) -> str:
    return f"“{value}”" if len(value) <= 60 else f"“{value[:60]}…”"


def list_some(entries: Sequence[str]) -> str:
    rest = len(entries) - _LISTED
    return ", ".join(entries[:_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def list_rows(numbers: Sequence[int]) -> str:
    return ("row " if len(numbers) == 1 else "rows ") + list_some([str(n) for n in numbers])

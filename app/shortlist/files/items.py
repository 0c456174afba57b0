"""A file or pasted text as a list of items, ready to make a job from."""

from collections import defaultdict
from typing import NamedTuple

from pydantic import BaseModel, Field

from shortlist.errors import InvalidInputError, LimitError
from shortlist.files.item_columns import choose_columns, find_item_table
from shortlist.files.limits import MAX_ID_LENGTH, MAX_TEXT_LENGTH
from shortlist.files.outputs import is_long_table
from shortlist.files.table import Table, list_rows, list_some, plain_spaces, quote


class ParsedItem(BaseModel):
    id: str
    text: str


class ParsedItems(BaseModel):
    items: list[ParsedItem]
    warnings: list[str] = Field(description="Whatever was left out, renamed or guessed, by row.")
    columns: list[str] = Field(description="The choices for `id_column` and `text_column`.")
    id_column: str | None = Field(description="Null if the items were numbered from 1.")
    text_column: str
    header: bool = Field(description="Whether a row was read as the names of the columns.")


class _Entry(NamedTuple):
    row: int
    id: str
    text: str


def parse_items(
    data: bytes,
    filename: str,
    id_column: str | None = None,
    text_column: str | None = None,
    header: bool | None = None,
) -> ParsedItems:
    """Read TXT, CSV, TSV, XLSX, JSON or JSON Lines; a name without a suffix means pasted text.

    Whatever is None is worked out from the file. An `id_column` of "" numbers the items.
    """
    table = find_item_table(data, filename, [c for c in (id_column, text_column) if c], header)
    if not table.rows:
        below = " below its header" if table.has_header else ""
        raise InvalidInputError(f"The file has no items{below}.")
    id_column, text_column, guesses = choose_columns(table, id_column, text_column)
    warnings = [*table.warnings, *guesses]
    if is_long_table(table.columns):
        warnings.append("This looks like a table of outputs for test inputs, not a list of items.")
    if len(table.columns) > 1 and not table.has_header:
        warnings.append(f"No header was found, so row {table.rows[0].number} is an item.")
    entries = _entries(table, id_column, text_column, warnings)
    if entries[-1].row == table.totals_row():
        warnings.append(f"Row {entries[-1].row} looks like a row of totals, but was kept.")
    entries = _without_repeats(entries, warnings)
    if id_column is None:
        ids = [str(number) for number in range(1, len(entries) + 1)]
    else:
        ids = _distinct_ids(entries, warnings)
    return ParsedItems(
        items=[ParsedItem(id=id_, text=e.text) for id_, e in zip(ids, entries, strict=True)],
        warnings=warnings,
        columns=table.columns,
        id_column=id_column,
        text_column=text_column,
        header=table.has_header,
    )


def _entries(
    table: Table, id_column: str | None, text_column: str, warnings: list[str]
) -> list[_Entry]:
    ids = table.cells(id_column) if id_column else [""] * len(table.rows)
    entries = [
        _Entry(row.number, plain_spaces(id_), text)
        for row, id_, text in zip(table.rows, ids, table.cells(text_column), strict=True)
    ]
    if long := [entry.row for entry in entries if len(entry.text) > MAX_TEXT_LENGTH]:
        raise LimitError(
            f"The text is over {MAX_TEXT_LENGTH:,} characters in {list_rows(long)}. Shorten it.",
            field="text_column",
        )
    if long := [entry.row for entry in entries if len(entry.id) > MAX_ID_LENGTH]:
        raise LimitError(
            f"The id is over {MAX_ID_LENGTH} characters in {list_rows(long)}. "
            "Shorten it, or choose another id column.",
            field="id_column",
        )
    empty = [entry.row for entry in entries if not entry.text]
    if len(empty) == len(entries):
        raise InvalidInputError(
            f"The column {quote(text_column)} is empty. Choose another text column.",
            field="text_column",
        )
    if empty:
        warnings.append(f"Left out for having no text: {list_rows(empty)}.")
    return [entry for entry in entries if entry.text]


def _without_repeats(entries: list[_Entry], warnings: list[str]) -> list[_Entry]:
    """A full repeat would split an item's votes. The same text under two ids may be meant."""
    kept: dict[tuple[str, str], _Entry] = {}
    row_of_text: dict[str, int] = {}
    repeats, lookalikes = [], []
    for entry in entries:
        original = kept.setdefault((entry.id, entry.text), entry)
        if original is not entry:
            repeats.append(f"row {entry.row} (same as row {original.row})")
        elif (first := row_of_text.setdefault(plain_spaces(entry.text), entry.row)) != entry.row:
            lookalikes.append(f"row {entry.row} (same as row {first})")
    if repeats:
        warnings.append(f"Left out as duplicates: {list_some(repeats)}.")
    if lookalikes:
        warnings.append(f"Duplicate text under another id, kept: {list_some(lookalikes)}.")
    return list(kept.values())


def _distinct_ids(entries: list[_Entry], warnings: list[str]) -> list[str]:
    """No item is lost for its id: a missing or repeated one is replaced, with a warning."""
    first_row = {entry.id: entry.row for entry in reversed(entries) if entry.id}
    ids = []
    renamed: dict[str, list[str]] = defaultdict(list)
    for entry in entries:
        if first_row.get(entry.id) == entry.row:
            ids.append(entry.id)
            continue
        new_id, attempt = f"row-{entry.row}", 1
        while new_id in first_row:
            attempt += 1
            new_id = f"row-{entry.row}-{attempt}"
        ids.append(new_id)
        clash = f" ({quote(entry.id)}, as in row {first_row[entry.id]})" if entry.id else ""
        cause = "Duplicate" if entry.id else "Missing"
        renamed[cause].append(f"row {entry.row}{clash} is now {quote(new_id)}")
    warnings.extend(f"{cause} ids: {list_some(rows)}." for cause, rows in renamed.items())
    return ids

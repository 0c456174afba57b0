"""Telling a table of items from a plain list, and which columns hold the id and the text."""

from collections.abc import Sequence
from dataclasses import replace

from shortlist.errors import InvalidInputError
from shortlist.files.formats import PLAIN_SUFFIXES, read_layouts, suffix_of
from shortlist.files.layout import Layout, MalformedError, Row
from shortlist.files.table import (
    Table,
    build_table,
    column_key,
    headers,
    is_number,
    quote,
)

_ID_WORDS = ("id", "key", "identifier", "uuid", "sku")
_TEXT_WORDS = (
    *("text", "caption", "prompt", "idea", "content", "statement", "sentence", "stimulus"),
    *("title", "name", "label", "item", "option", "description"),
)
_SAMPLED_ROWS = 200
_UNEVEN_ROWS = (
    "No table was found, so each line is one item. If it is a table, add a header: id, text."
)


def find_item_table(data: bytes, filename: str, chosen: list[str], header: bool | None) -> Table:
    """`chosen` are columns that the user named. `header` overrules the guess about row 1."""
    layouts = read_layouts(data, filename)
    plain = suffix_of(filename) in PLAIN_SUFFIXES
    if header is not False:
        wanted = {column_key(name) for name in chosen}
        for layout, at in headers(layouts, lambda keys: _names_id_and_text(keys, wanted)):
            return build_table(layout, at)
        known = {*_ID_WORDS, *_TEXT_WORDS}
        for layout, at in headers(layouts, lambda keys: len(keys) > 1 and bool(known & {*keys})):
            if not plain and _heads_a_table(layout, at):
                return build_table(layout, at)
    layout = layouts[-1] if plain else _likeliest(layouts)
    if header is not False and not plain and (place := _text_below_title(layout.head)):
        return build_table(layout, place)
    if header is None:
        header = not plain and _looks_like_header(layout.head, chosen)
    has_header = bool(layout.head) and (header or layout.kind == "records")
    return build_table(layout, 0 if has_header else None)


def choose_columns(
    table: Table, id_column: str | None, text_column: str | None
) -> tuple[str | None, str, list[str]]:
    """The id column, if any, the text column, and a warning if the latter is a guess."""
    id_name = table.require(id_column, "id_column") if id_column else None
    text_name = table.require(text_column, "text_column") if text_column else None
    text_name = text_name or _named(table, _TEXT_WORDS, besides=id_name)
    if id_column is None:
        id_name = _id_column(table, text_name)
    if len(table.columns) == 1:
        (only,) = table.columns
        unsure = table.has_header and not text_column and column_key(only) != "text"
        return id_name, only, [f"{quote(only)} was read as a header, not an item."] * unsure
    if text_name:
        return id_name, text_name, []
    others = [column for column in table.columns if column != id_name]
    text_name = max(others, key=lambda column: _letters(table, column))
    if id_name and not _letters(table, text_name):
        text_name = id_name
    return id_name, text_name, [f"No column is named “text”, so {quote(text_name)} was used."]


def _is_named(key: str, words: Sequence[str]) -> bool:
    """`text` or `idea text`, but not a sentence that happens to end in the word."""
    parts = key.split()
    return 0 < len(parts) <= 2 and parts[-1] in words


def _names_id_and_text(keys: list[str], wanted: set[str]) -> bool:
    if wanted and len(keys) > 1 and wanted <= set(keys):
        return True
    return any(_is_named(k, ["id"]) for k in keys) and any(_is_named(k, ["text"]) for k in keys)


def _heads_a_table(layout: Layout, at: int) -> bool:
    """One familiar word proves little, so the rows around it must agree."""
    header = layout.head[at]
    if any(map(is_number, header.cells)):
        return False
    if any(_filled(row) >= _filled(header) for row in layout.head[:at]):
        return False
    below = layout.head[at + 1 :]
    if layout.kind != "separated":
        return all(_filled(row) <= len(header.cells) for row in below)
    return 2 * sum(len(row.cells) >= len(header.cells) for row in below) > len(below)


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def _likeliest(layouts: list[Layout]) -> Layout:
    if not layouts:
        raise InvalidInputError("The workbook has no visible sheet.")
    *separated, lines = layouts
    if lines.kind != "lines":
        return max(layouts, key=lambda layout: len(layout.head))
    widths = [_even_width(layout) for layout in separated]
    if max(widths) > 1 and not _is_prose(lines.head):
        return separated[widths.index(max(widths))]
    # A spreadsheet quotes the commas of a one-column file; a typed list does not.
    if widths[0] == 1:
        return separated[0]
    if 2 * sum(not _is_prose([row]) for row in lines.head) > len(lines.head):
        return replace(lines, warning=_UNEVEN_ROWS)
    return lines


def _even_width(layout: Layout) -> int:
    """The number of cells in every row; 0 if rows differ or cannot be read this way."""
    width = len(layout.head[0].cells) if layout.head else 0
    try:
        return width if all(len(row.cells) == width for row in layout.rows()) else 0
    except MalformedError:
        return 0


def _is_prose(lines: list[Row]) -> bool:
    """People put a space after a comma, as in “Paris, France”; programs do not."""
    text = "\n".join(row.cells[0] for row in lines)
    return not any(mark in text.replace(", ", "").replace("; ", "") for mark in ",;\t|")


def _looks_like_header(head: list[Row], chosen: list[str]) -> bool:
    if not head:
        return False
    first, *below = (row.cells for row in head)
    known = {*_ID_WORDS, *_TEXT_WORDS, *map(column_key, chosen)}
    known |= {f"{word}s" for word in _TEXT_WORDS}
    keys = [column_key(cell) for cell in first if cell]
    if any(key in known or _is_named(key, ["id", "text"]) for key in keys):
        return True
    if len(keys) == 1 or any(map(_has_digit, first)):
        return False
    return any(all(map(_has_digit, column)) for column in zip(*below, strict=False))


def _text_below_title(head: list[Row]) -> int | None:
    """A lone `text` is a header, not an item, when a blank row sets it apart from a title."""
    for at, (above, row, below) in enumerate(zip(head, head[1:], head[2:], strict=False), 1):
        alone = [cell.casefold() for cell in row.cells if cell] == ["text"]
        if alone and above.number + 1 < row.number == below.number - 1:
            return at
    return None


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _named(table: Table, words: Sequence[str], besides: str | None) -> str | None:
    keys = {column: column_key(column) for column in table.columns if column != besides}
    for word in words:
        matches = [column for column, key in keys.items() if _is_named(key, [word])]
        if matches:
            return min(matches, key=lambda column: len(keys[column]))
    return None


def _id_column(table: Table, text_column: str | None) -> str | None:
    """`id` itself; otherwise a likely column that tells the rows apart, as a survey's id won't."""
    if (position := table.find("id")) is not None:
        return table.columns[position]
    likely = [column for column in table.columns if _is_named(column_key(column), _ID_WORDS)]
    if not table.has_header and len(table.columns) > 1:
        first = table.columns[0]
        likely = [] if any(" " in cell for cell in table.cells(first)) else [first]
    subject = column_key(text_column or "").split()[:1]
    likely.sort(key=lambda column: column_key(column).split()[:1] != subject)
    for column in likely:
        if column != text_column and 2 * len(set(table.cells(column))) > len(table.rows):
            return column
    return None


def _letters(table: Table, column: str) -> int:
    position = table.columns.index(column)
    return sum(sum(map(str.isalpha, row.cells[position])) for row in table.rows[:_SAMPLED_ROWS])

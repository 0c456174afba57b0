"""Systems as items, from a long table with a row for each item on each test input."""

from itertools import islice
from typing import Literal

from pydantic import BaseModel, Field

from shortlist.errors import InvalidInputError, LimitError
from shortlist.files.formats import read_layouts
from shortlist.files.limits import MAX_ID_LENGTH, MAX_ROWS, MAX_TEXT_LENGTH
from shortlist.files.table import (
    Table,
    column_key,
    headers,
    list_rows,
    list_some,
    quote,
    read_table,
)

Missing = Literal["refuse", "drop-items", "drop-inputs", "empty"]

COLUMNS = ("item", "input", "output")
_GAPS_NAMED = 5

Outputs = dict[str, dict[str, str]]
"""By item, and then by input."""


class ParsedInput(BaseModel):
    id: str
    text: str


class ParsedSystem(ParsedInput):
    outputs: dict[str, str] = Field(description="By input's id.")


class ParsedOutputs(BaseModel):
    items: list[ParsedSystem]
    inputs: list[ParsedInput]
    warnings: list[str] = Field(description="Whatever was missing, left out or numbered.")


def is_long_table(columns: list[str]) -> bool:
    return set(COLUMNS) <= set(map(column_key, columns))


def holds_outputs(data: bytes, filename: str) -> bool:
    """Whether a header has the usual three columns. Only the file's first rows are parsed."""
    return any(headers(read_layouts(data, filename), is_long_table))


def parse_outputs(
    data: bytes,
    filename: str,
    item_column: str | None = None,
    input_column: str | None = None,
    output_column: str | None = None,
    missing: Missing = "refuse",
) -> ParsedOutputs:
    """Read `item, input, output`. With `item text` or `input text`, the first two are ids.

    An output is missing if it has no row, or an empty cell.
    """
    chosen = (item_column, input_column, output_column)
    item, test, output = (name or usual for name, usual in zip(chosen, COLUMNS, strict=True))
    form = [column_key(name) for name in (item, test, output)]
    if len(set(form)) < len(form):
        raise InvalidInputError("The item, the input and the output each need their own column.")
    table = read_table(data, filename, [form])
    warnings = [*table.warnings]
    items, inputs = _texts(table, item), _texts(table, test)
    outputs = _outputs(table, item, test, output, warnings)
    kept_items, kept_inputs = _complete(outputs, [*inputs], missing, warnings)
    item_ids, input_ids = _ids(kept_items, "item", warnings), _ids(kept_inputs, "input", warnings)
    return ParsedOutputs(
        items=[
            ParsedSystem(
                id=item_id,
                text=items[name],
                outputs={id_: outputs[name].get(each, "") for each, id_ in input_ids.items()},
            )
            for name, item_id in item_ids.items()
        ],
        inputs=[ParsedInput(id=id_, text=inputs[name]) for name, id_ in input_ids.items()],
        warnings=warnings,
    )


def _texts(table: Table, column: str) -> dict[str, str]:
    """Each name in a column, with its text: the name itself, unless a column gives another."""
    _refuse_long(table, column)
    _refuse_long(table, f"{column} text")
    names, texts = table.names(column), dict[str, str]()
    for row, name, text in zip(table.rows, names, table.cells(f"{column} text"), strict=True):
        if text and texts.setdefault(name, text) != text:
            raise InvalidInputError(
                f"Row {row.number} gives the {column} {quote(name)} another text than an earlier "
                "row does. Give it one text, or two names."
            )
    return {name: texts.get(name, name) for name in names}


def _outputs(table: Table, item: str, test: str, output: str, warnings: list[str]) -> Outputs:
    _refuse_long(table, output)
    outputs: Outputs = {}
    repeats = []
    cells = zip(table.rows, table.names(item), table.names(test), table.cells(output), strict=True)
    for row, item_name, input_name, text in cells:
        own = outputs.setdefault(item_name, {})
        if text and input_name not in own:
            own[input_name] = text
        elif text == own.get(input_name):
            repeats.append(row.number)
        elif text:
            raise InvalidInputError(
                f"Row {row.number} gives {quote(item_name)} a second output for "
                f"{quote(input_name)}. Keep one, or give each sample an input of its own."
            )
    if repeats:
        warnings.append(f"Left out as duplicates: {list_rows(repeats)}.")
    return outputs


def _complete(
    outputs: Outputs, inputs: list[str], missing: Missing, warnings: list[str]
) -> tuple[list[str], list[str]]:
    """The items and inputs to keep, so that every item faces the same tests."""
    items = [*outputs]
    if len(items) * len(inputs) > MAX_ROWS:
        raise LimitError(
            f"{len(items):,} items on {len(inputs):,} inputs make over {MAX_ROWS:,} outputs. "
            "Check the columns, or use a part of the file."
        )
    count = sum(len(inputs) - len(own) for own in outputs.values())
    if not count:
        return items, inputs
    gaps = ((item, each) for item in items for each in inputs if each not in outputs[item])
    named = "; ".join(f"{quote(a)} on {quote(b)}" for a, b in islice(gaps, _GAPS_NAMED))
    rest = f"; and {count - _GAPS_NAMED:,} more" if count > _GAPS_NAMED else ""
    found = f"{count:,} {'output is' if count == 1 else 'outputs are'} missing: {named}{rest}."
    if missing == "refuse":
        raise InvalidInputError(
            f"{found} Fill them in, or set “missing” to drop-items, drop-inputs or empty.",
            field="missing",
        )
    if missing == "empty":
        warnings.append(f"{found} They will be judged as empty.")
        return items, inputs
    if missing == "drop-items":
        dropped = dict.fromkeys(item for item in items if len(outputs[item]) < len(inputs))
        items = [item for item in items if item not in dropped]
    else:
        lacking = (each for own in outputs.values() for each in inputs if each not in own)
        dropped = dict.fromkeys(lacking)
        inputs = [each for each in inputs if each not in dropped]
    if not (items and inputs):
        raise InvalidInputError(f"{found} With {missing}, nothing is left.", field="missing")
    warnings.append(f"{found} Left out for that: {list_some([quote(name) for name in dropped])}.")
    return items, inputs


def _ids(names: list[str], noun: str, warnings: list[str]) -> dict[str, str]:
    if all(len(name) <= MAX_ID_LENGTH for name in names):
        return {name: name for name in names}
    warnings.append(f"The {noun}s were numbered, as some are over {MAX_ID_LENGTH} characters long.")
    return {name: f"{noun}-{number}" for number, name in enumerate(names, 1)}


def _refuse_long(table: Table, column: str) -> None:
    cells = zip(table.rows, table.cells(column), strict=True)
    if long := [row.number for row, cell in cells if len(cell) > MAX_TEXT_LENGTH]:
        raise LimitError(
            f"The {column} is over {MAX_TEXT_LENGTH:,} characters in {list_rows(long)}. Shorten it."
        )

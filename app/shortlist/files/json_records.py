"""JSON and JSON Lines, seen as rows of text cells."""

import json
import re
from collections.abc import Iterator

from shortlist.errors import InvalidInputError, LimitError
from shortlist.files.layout import Layout, Row, too_many_rows
from shortlist.files.limits import MAX_ROWS

_SPACE = re.compile(r"\s*")


def json_layout(text: str) -> Layout:
    values = _values(text)
    records = _unwrap(values[0]) if len(values) == 1 else values
    if len(records) > MAX_ROWS:
        raise too_many_rows()
    numbered = list(enumerate(records, 1))
    if not any(isinstance(record, dict) for record in records):
        return Layout("sheet", lambda: (Row(n, _cells(record)) for n, record in numbered))
    objects = [(n, r if isinstance(r, dict) else {"text": r}) for n, r in numbered]
    keys = list(dict.fromkeys(key for _, record in objects for key in record))

    def rows() -> Iterator[Row]:
        yield Row(0, _cells(keys))
        for number, record in objects:
            yield Row(number, [_cell(record.get(key)) for key in keys])

    return Layout("records", rows)


def _values(text: str) -> list[object]:
    """One value for JSON and many for JSON Lines, since people mix up the two suffixes."""
    # Numbers stay as written: an id of 1.10 is not 1.1.
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
    values: list[object] = []
    position = 0
    try:
        while (space := _SPACE.match(text, position)) and space.end() < len(text):
            value, position = decoder.raw_decode(text, space.end())
            values.append(value)
            if len(values) > MAX_ROWS:
                raise too_many_rows()
    except json.JSONDecodeError as error:
        raise InvalidInputError(
            f"The JSON is invalid at line {error.lineno}, column {error.colno}: {error.msg}. "
            "Look for a comment, a missing quote, or a comma after the last entry."
        ) from None
    except RecursionError:
        raise LimitError("The JSON is nested too deeply. Give a flat list of records.") from None
    return values


def _unwrap(document: object) -> list[object]:
    """The records of a list, of `{"items": [...]}` under any key, or of `{id: text}`."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        return [document]
    lists = {key: value for key, value in document.items() if isinstance(value, list)}
    if "items" in lists:
        return lists["items"]
    if {"id", "text", "winner"} & {key.casefold() for key in document}:
        return [document]
    if len(lists) > 1:
        raise InvalidInputError('The JSON holds several lists. Name the one to read "items".')
    if lists:
        return next(iter(lists.values()))
    return [
        {"id": key, **(value if isinstance(value, dict) else {"text": value})}
        for key, value in document.items()
    ]


def _cells(record: object) -> list[str]:
    return [_cell(value) for value in (record if isinstance(record, list) else [record])]


def _cell(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # JSON can spell half an emoji, which no database accepts.
    return text.encode(errors="replace").decode()

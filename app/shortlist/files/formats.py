"""From bytes and a file name to the layouts that the file may have, likeliest first."""

import csv
import io
import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath

from shortlist.errors import InvalidInputError, LimitError
from shortlist.files.layout import Layout, MalformedError, Row, too_many_rows
from shortlist.files.limits import MAX_BYTES, MAX_LINES, MAX_ROWS
from shortlist.files.workbook import sheet_layouts

PLAIN_SUFFIXES = ("", ".txt", ".text", ".md")
"""A name without a suffix stands for pasted text."""

_SEPARATORS = {".csv": ",;\t|", ".tsv": "\t,;|", ".tab": "\t,;|"} | dict.fromkeys(
    PLAIN_SUFFIXES, "\t,;"
)
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_CODE_FENCE = re.compile(r"\s*```\w*\n")
_EXCEL_SEPARATOR_HINT = re.compile(r"\Asep=.$", re.MULTILINE)
_EMPTY_CELLS = re.compile(r'^(?:[,;]++|"")$', re.MULTILINE)
_SPACE = re.compile(r"\s*")


def suffix_of(filename: str) -> str:
    return PurePosixPath(filename.strip()).suffix.lower()


def read_layouts(data: bytes, filename: str) -> list[Layout]:
    if len(data) > MAX_BYTES:
        raise LimitError(f"The file is over {MAX_BYTES // 10**6} MB. Remove unused columns.")
    if not data:
        raise InvalidInputError("The file is empty. Save or export it again.")
    suffix = suffix_of(filename)
    if suffix in _WORKBOOK_SUFFIXES:
        return sheet_layouts(data)
    if suffix in _JSON_SUFFIXES:
        return [_json_layout(_decode(data))]
    if suffix not in _SEPARATORS:
        raise InvalidInputError(
            f"{suffix} files cannot be read. Save it as CSV, TSV, XLSX, TXT, JSON or JSON Lines.",
            field="filename",
        )
    text = _EXCEL_SEPARATOR_HINT.sub("", _decode(data))
    _refuse_too_many_lines(text)
    separated = [Layout("separated", partial(_split, text, mark)) for mark in _SEPARATORS[suffix]]
    listed = text if suffix in PLAIN_SUFFIXES else _EMPTY_CELLS.sub("", text)
    return [*separated, Layout("lines", partial(_lines, listed))]


def _decode(data: bytes) -> str:
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInputError(
            f"Line {line} is not UTF-8 text. Save the file with the UTF-8 encoding "
            "(in Excel, as “CSV UTF-8” or as a workbook)."
        ) from None
    # Text copied from a chat keeps its code fence. The line stays, so that row numbers hold.
    if (fence := _CODE_FENCE.match(text)) and text.rstrip().endswith("\n```"):
        return "\n" * fence[0].count("\n") + text.rstrip()[fence.end() : -3]
    return text


def _refuse_too_many_lines(text: str) -> None:
    """Counting is far quicker than parsing up to the limit."""
    lines = text.count("\n")
    if lines > MAX_LINES:
        raise LimitError(f"The file has over {MAX_LINES:,} lines. Use a part of it.")
    if lines > MAX_ROWS and sum(map(bool, map(str.strip, io.StringIO(text)))) > MAX_ROWS + 1:
        raise too_many_rows()


def _lines(text: str) -> Iterator[Row]:
    return (Row(number, [line]) for number, line in enumerate(io.StringIO(text), 1))


def _split(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield Row(number, cells)
            number = reader.line_num + 1
    except csv.Error:
        raise MalformedError(
            f"Row {number} has a quoted value that does not end at a separator, or a value of "
            f"over {csv.field_size_limit():,} characters. Put quotes around the whole value, "
            'and write each quote inside it as "".'
        ) from None


def _json_layout(text: str) -> Layout:
    values = _json_values(text)
    records = _unwrap(values[0]) if len(values) == 1 else values
    if len(records) > MAX_ROWS:
        raise too_many_rows()
    numbered = list(enumerate(records, 1))
    if not any(isinstance(record, dict) for record in records):
        return Layout("sheet", lambda: (Row(n, _json_cells(record)) for n, record in numbered))
    objects = [(n, r if isinstance(r, dict) else {"text": r}) for n, r in numbered]
    keys = list(dict.fromkeys(key for _, record in objects for key in record))

    def rows() -> Iterator[Row]:
        yield Row(0, _json_cells(keys))
        for number, record in objects:
            yield Row(number, [_json_cell(record.get(key)) for key in keys])

    return Layout("records", rows)


def _json_values(text: str) -> list[object]:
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


def _json_cells(record: object) -> list[str]:
    return [_json_cell(value) for value in (record if isinstance(record, list) else [record])]


def _json_cell(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    # JSON can spell half an emoji, which no database accepts.
    return text.encode(errors="replace").decode()

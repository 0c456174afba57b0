"""From bytes and a file name to the layouts that the file may have, likeliest first."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath

from shortlist.errors import InvalidInputError, LimitError
from shortlist.files.json_records import json_layout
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
        return [json_layout(_decode(data))]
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

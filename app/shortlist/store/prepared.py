"""Statements that are compiled once and run on the driver's own cursor.

For a lease or an answer, SQLAlchemy's work on each call costs more than the database's.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from pydantic_core import from_json
from sqlalchemy import (
    ClauseElement,
    ColumnElement,
    Connection,
    Dialect,
    ReturnsRows,
    bindparam,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import UserDefinedType

Converter = Callable[[Any], Any]

_DIALECTS: dict[str, Dialect] = {
    "sqlite": sqlite.dialect(paramstyle="named", json_deserializer=from_json),
    "postgresql": postgresql.psycopg.dialect(),  # type: ignore[no-untyped-call]
}


class _Compiled(NamedTuple):
    sql: str
    constants: dict[str, Any]
    writers: dict[str, Converter]
    readers: dict[int, Converter]


class Prepared:
    """As in `Connection.execute`, values that name an update's columns are what it sets."""

    def __init__(self, statement: ReturnsRows) -> None:
        self._statement = statement
        self._gives_rows = len(statement.exported_columns) > 0
        self._compiled: dict[tuple[str, ...], _Compiled] = {}

    def run(self, connection: Connection, values: Mapping[str, Any]) -> list[Sequence[Any]]:
        key = (connection.dialect.name, *values)
        if key not in self._compiled:
            self._compiled[key] = _compile(self._statement, _DIALECTS[key[0]], [*values])
        sql, constants, writers, readers = self._compiled[key]
        parameters = {**constants, **values}
        for name, write in writers.items():
            parameters[name] = write(parameters[name])
        driver: Any = connection.connection.dbapi_connection
        cursor = driver.execute(sql, parameters)
        rows = cursor.fetchall() if self._gives_rows else []
        return [_read(row, readers) for row in rows] if readers else rows


def _compile(statement: ReturnsRows, dialect: Dialect, names: list[str]) -> _Compiled:
    compiled = statement.compile(dialect=dialect, column_keys=names)
    assert isinstance(compiled, SQLCompiler)
    binds = {name: bind for bind, name in compiled.bind_names.items()}
    constants = {name: bind.value for name, bind in binds.items() if not bind.required}
    writers: dict[str, Converter] = {
        name: write
        for name, bind in binds.items()
        if (write := bind.type.dialect_impl(dialect).bind_processor(dialect))
    }
    # psycopg gives booleans and JSON as Python values already.
    columns = statement.exported_columns if dialect.name == "sqlite" else ()
    readers = {
        place: read
        for place, column in enumerate(columns)
        if (read := column.type.dialect_impl(dialect).result_processor(dialect, None))
    }
    return _Compiled(compiled.string, constants, writers, readers)


def _read(row: Sequence[Any], readers: dict[int, Converter]) -> Sequence[Any]:
    cells = list(row)
    for place, read in readers.items():
        cells[place] = read(cells[place])
    return cells


def among(column: ColumnElement[int], name: str) -> ColumnElement[bool]:
    """`column IN` the whole numbers of one parameter, in the same SQL however many they are."""
    return _Among(column, bindparam(name, type_=_Numbers()))


class _Numbers(UserDefinedType[Iterable[int]]):
    cache_ok = True

    def bind_processor(self, dialect: Dialect) -> Converter:
        first, last = "[]" if dialect.name == "sqlite" else "{}"
        return lambda numbers: first + ",".join(map(str, numbers)) + last


class _Among(FunctionElement[bool]):
    inherit_cache = True


@compiles(_Among, "sqlite")
def _among_json(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    return "{} IN (SELECT value FROM json_each({}))".format(*_parts(element, compiler, options))


@compiles(_Among, "postgresql")
def _among_array(element: _Among, compiler: SQLCompiler, **options: Any) -> str:
    return "{} = ANY({}::bigint[])".format(*_parts(element, compiler, options))


def _parts(element: _Among, compiler: SQLCompiler, options: dict[str, Any]) -> Iterable[str]:
    clauses: Iterable[ClauseElement] = element.clauses
    return (compiler.process(clause, **options) for clause in clauses)

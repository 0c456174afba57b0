"""Bring a database to this release's schema."""

import sqlite3
import time
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, NullPool, create_engine
from sqlalchemy.exc import DatabaseError, OperationalError

from shortlist.errors import ConflictError, UnavailableError
from shortlist.store.database import BUSY_SECONDS, Database, lock_setup

_PACKAGE = Path(__file__).parents[1]
_IN_WHEEL, _IN_CHECKOUT = _PACKAGE / "migrations", _PACKAGE.parents[1] / "migrations"


def migrate(database: Database) -> None:
    """Run every pending migration in one transaction. Safe to call from many processes at once."""
    # An engine of its own: with foreign keys on, SQLite's table rebuilds would delete children.
    options = {"timeout": BUSY_SECONDS, "isolation_level": None} if database.is_sqlite else {}
    engine = create_engine(database.url, poolclass=NullPool, connect_args=options)
    try:
        with engine.begin() as connection:
            if database.is_sqlite:
                _turn_on_wal(connection)
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            lock_setup(connection)
            _upgrade(connection)
    except DatabaseError as error:
        cause = str(error.orig).splitlines()[0]
        raise UnavailableError(f"Cannot open the database {database.url}: {cause}") from error


def alembic_config(connection: Connection) -> Config:
    scripts = _IN_WHEEL if _IN_WHEEL.is_dir() else _IN_CHECKOUT
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(scripts).replace("%", "%%"))
    return config


def _upgrade(connection: Connection) -> None:
    config = alembic_config(connection)
    scripts = ScriptDirectory.from_config(config)
    current = MigrationContext.configure(connection).get_current_revision()
    if current and current not in {script.revision for script in scripts.walk_revisions()}:
        raise ConflictError(
            f"The database is from a newer release (schema {current}); upgrade Shortlist."
        )
    command.upgrade(config, "head")


def _turn_on_wal(connection: Connection) -> None:
    # This pragma does not wait for a lock, so processes that start together must retry it.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        except OperationalError as error:
            busy = getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
            if not busy or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
        else:
            return

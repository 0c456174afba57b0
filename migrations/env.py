"""Alembic's entry point. `shortlist.store.migrate` opens the connection and owns the commit."""

from typing import Literal

from alembic import context
from sqlalchemy import False_

from shortlist.store.tables import metadata


def render_item(kind: str, item: object, _: object) -> str | Literal[False]:
    """A draft is made on SQLite, whose spelling of false PostgreSQL refuses."""
    is_false = kind == "server_default" and isinstance(getattr(item, "arg", None), False_)
    return "sa.false()" if is_false else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
    render_item=render_item,
)
context.run_migrations()

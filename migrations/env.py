"""Alembic's entry point. `shortlist.store.migrate` opens the connection and owns the commit."""

from alembic import context

from shortlist.store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
)
context.run_migrations()

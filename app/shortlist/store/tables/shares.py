"""Links that show a job's result to anyone who has them."""

from sqlalchemy import Column, Double, Table, Text

from shortlist.store.tables.base import job_id, metadata

# Like a join code, the code is kept as it is: its owner must be able to copy the link again.
shares = Table(
    "shares",
    metadata,
    job_id(),
    Column("code", Text, nullable=False, unique=True),
    Column("created_at", Double, nullable=False),
)

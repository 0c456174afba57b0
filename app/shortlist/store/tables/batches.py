"""Tasks that were taken out to be answered on another platform."""

from sqlalchemy import Column, Double, ForeignKey, Integer, Table, Text

from shortlist.store.tables.base import Json, metadata

offline_batches = Table(
    "offline_batches",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("public_id", Text, nullable=False, unique=True),
    Column("job_id", ForeignKey("jobs.id"), nullable=False, index=True),
    Column("round", Integer, nullable=False),
    Column("tasks", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
    Column("handed_back_at", Double),
    Column("numbers", Json, nullable=False),
)

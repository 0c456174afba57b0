"""Requesters, and how they prove who they are."""

from sqlalchemy import (
    Column,
    Double,
    ForeignKey,
    Integer,
    Table,
    Text,
)

from shortlist.store.tables.base import metadata

requesters = Table(
    "requesters",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("created_at", Double, nullable=False),
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("public_id", Text, nullable=False, unique=True),
    Column("requester_id", ForeignKey("requesters.id"), nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("key_hash", Text, nullable=False, unique=True),
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
)

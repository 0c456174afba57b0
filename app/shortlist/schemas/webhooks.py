"""Webhook endpoints, and what they are sent."""

from datetime import datetime

from pydantic import BaseModel, Field, HttpUrl, JsonValue, field_validator

from shortlist.schemas.base import Name, Request


class WebhookRequest(Request):
    url: HttpUrl
    job: Name | None = Field(default=None, description="A job's id. Leave it out for all jobs.")

    @field_validator("url")
    @classmethod
    def _has_no_password(cls, url: HttpUrl) -> HttpUrl:
        if url.username or url.password:
            raise ValueError("has a user name or password; remove it, and check the signature")
        return url


class Webhook(BaseModel):
    id: str
    url: str
    job: str | None
    created_at: datetime
    disabled_at: datetime | None
    """Set once the endpoint has answered 410 Gone."""


class NewWebhook(Webhook):
    secret: str
    """Checks the signatures. Shown this once."""


class Event(BaseModel):
    type: str
    """`round.opened`, `round.closed`, `job.stalled` or `job.done`."""
    timestamp: datetime
    data: dict[str, JsonValue]
    """Always has `job`, the job's id."""


class Delivery(BaseModel):
    id: str
    """Sent as `webhook-id`, the same on every attempt."""
    event: Event
    status: str
    """`pending`, `delivered` or `failed`."""
    attempts: int
    outcome: str | None
    """What happened at the last attempt."""
    next_attempt_at: datetime | None

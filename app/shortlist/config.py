"""The operator's settings, read from `SHORTLIST_*` environment variables."""

from pydantic import Field, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="SHORTLIST_", env_ignore_empty=True)

    database_url: str = Field(
        default="sqlite:///shortlist.db", description="A SQLAlchemy URL: SQLite or PostgreSQL."
    )
    api_key: SecretStr | None = Field(
        default=None, description="The first requester's key. If unset, one is made and shown once."
    )
    max_tasks: int = Field(default=5_000_000, ge=1, description="The most tasks in one job.")
    max_body_bytes: int = Field(default=64 * 2**20, ge=1, description="The largest request body.")
    database_threads: int = Field(
        default=4, ge=1, description="Workers' requests that use PostgreSQL at once, per process."
    )

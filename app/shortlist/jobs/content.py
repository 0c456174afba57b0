"""What workers are shown, from the request to the store and from there to a task."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection

from shortlist.schemas.items import Content, ShownItem
from shortlist.store.jobs import JobRow


def keep(
    connection: Connection, job: JobRow, contents: Sequence[Content], field: str
) -> list[dict[str, Any]]:
    """The form in which `job` stores each. `field.format(index)` names one that is refused."""
    return [given.model_dump(exclude={"id"}, exclude_defaults=True) for given in contents]


def shown(stored: Mapping[str, Any]) -> ShownItem:
    return ShownItem.model_validate(stored)

"""The things being ranked."""

from typing import Annotated

from pydantic import BaseModel

from shortlist.schemas.base import Name, NotBlank, Prose, Request


class Content(Request):
    """Something to show to workers."""

    text: Annotated[Prose, NotBlank]


class Item(Content):
    id: Name


class ShownItem(BaseModel):
    """An item as a worker sees it, with nothing that identifies it."""

    text: str

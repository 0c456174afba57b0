"""The things being ranked."""

from typing import Annotated

from pydantic import BaseModel

from shortlist.schemas.base import Name, NotBlank, Prose, Request


class Item(Request):
    id: Name
    text: Annotated[Prose, NotBlank]


class ShownItem(BaseModel):
    """An item as a worker sees it, with nothing that identifies it."""

    text: str

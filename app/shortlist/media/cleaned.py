"""What each kind of file is turned into."""

from typing import NamedTuple


class Cleaned(NamedTuple):
    """A file that browsers can show, with nothing left that names it or its maker."""

    data: bytes
    type: str

"""The crowds that are measured, each with the k that is asked of it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from shortlist.crowds.preferences import BradleyTerry, Preferences
from shortlist.crowds.recorded import read_crowd

RECORDED = {
    "photos-color": 10,
    "photos-landscape": 10,
    "arena-core": 5,
    "arena.scores": 10,
    "convarg-uniform": 5,
    "wikisurvey-hardship": 5,
    "movie-reviews.scores": 10,
}
RATED = {"caption-540.ratings": 10, "caption-688.ratings": 10}
_NORMAL = {100: 5, 1000: 10}


@dataclass(frozen=True)
class Crowd:
    name: str
    k: int
    source: Preferences | Path | Callable[[int], Preferences]
    """A model, a file to replay, or a maker of a new model for each run."""

    def preferences(self, run: int = 0) -> Preferences:
        if isinstance(self.source, Path):
            return _read(self.source)
        return self.source if isinstance(self.source, Preferences) else self.source(run)

    @property
    def n(self) -> int:
        return len(self.preferences())

    @property
    def label(self) -> str:
        return f"{self.name} ({self.k} of {self.n:,})"


_read = cache(read_crowd)


def recorded(folder: Path, name: str) -> Crowd:
    return Crowd(name, (RECORDED | RATED)[name], folder / f"{name}.csv")


def compared(folder: Path) -> list[Crowd]:
    return [
        *(recorded(folder, name) for name in RECORDED),
        *(Crowd(f"normal-{n}", k, partial(BradleyTerry.normal, n)) for n, k in _NORMAL.items()),
    ]


def rated(folder: Path) -> list[Crowd]:
    return [recorded(folder, name) for name in RATED]

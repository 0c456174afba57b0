"""Commands that need no server and no database."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from shortlist.cli.options import (
    AsJson,
    Everything,
    K,
    KindOptions,
    PricingOptions,
    Seed,
    SettingOptions,
    load_config,
    read_file,
)
from shortlist.cli.output import busy, show_json, warn
from shortlist.cli.reports import show_plan, show_result

if TYPE_CHECKING:
    from shortlist.schemas.jobs import Plan


def plan(
    n_items: Annotated[int, Option("--n-items", "--n", "-n", help="How many items there are.")],
    settings: SettingOptions,
    kind: KindOptions,
    pricing: PricingOptions,
    as_json: AsJson = False,
) -> None:
    """Show every round of a job and its cost, before anything is spent."""
    chosen = settings.given() | kind.given() | pricing.as_setting()
    (show_json if as_json else show_plan)(local_plan(n_items, chosen))


def rank(
    file: Annotated[Path, Argument(help="Comparisons: left, right, winner; or winner, loser.")],
    k: K,
    seed: Seed = 0,
    everything: Everything = False,
    as_json: AsJson = False,
) -> None:
    """Rank items by comparisons that you already have, at no cost."""
    with busy("Ranking"):
        from shortlist.files import parse_comparisons
        from shortlist.library.calls import rank_earlier

        parsed = parse_comparisons(read_file(file), file.name)
        result = rank_earlier(parsed.comparisons, k, seed=seed or 0)
    warn(parsed.warnings)
    if as_json:
        show_json(result)
    else:
        show_result(result, everything=everything)


def local_plan(n_items: int, settings: dict[str, Any]) -> "Plan":
    with busy("Planning"):
        from shortlist.jobs.planning import price
        from shortlist.schemas.jobs import PlanRequest

        return price(PlanRequest(n_items=n_items, **settings), load_config(None).max_tasks)

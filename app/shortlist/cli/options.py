"""Options that several commands share, each declared once."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from shortlist.errors import InvalidInputError

if TYPE_CHECKING:
    from shortlist.client import Client
    from shortlist.config import Config

DEFAULT_PORT = 8000

AsJson = Annotated[bool, Option("--json", help="Print JSON, for scripts.")]
Everything = Annotated[bool, Option("--all", help="Show every item.")]
JobId = Annotated[str, Argument(metavar="JOB", help="The job's id.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Do not ask first.")]
K = Annotated[int, Option("--k", "-k", help="How many items to pick.")]
Seed = Annotated[int | None, Option(min=0, help="Fixes the random choices.")]
ApiKey = Annotated[
    str | None,
    Option(envvar="SHORTLIST_API_KEY", help="A requester's key.", rich_help_panel="Server"),
]
DatabaseUrl = Annotated[
    str | None,
    Option(envvar="SHORTLIST_DATABASE_URL", help="A SQLAlchemy URL: SQLite or PostgreSQL."),
]


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter, and give the command the dataclass."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, type] = {}
    for parameter in inspect.signature(command).parameters.values():
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
            groups[parameter.name] = parameter.annotation
            parameters += inspect.signature(parameter.annotation).parameters.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def flat(**values: object) -> None:
        filled = {
            name: group(
                **{field: values.pop(field) for field in inspect.signature(group).parameters}
            )
            for name, group in groups.items()
        }
        command(**values, **filled)

    by_keyword = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    flat.__dict__["__signature__"] = inspect.Signature(by_keyword)
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flat


def option_in(panel: str) -> Callable[..., Any]:
    """Makes options that --help lists under `panel`."""
    return lambda text, *names, **more: Option(*names, help=text, rich_help_panel=panel, **more)


@dataclass(frozen=True)
class OptionGroup:
    def given(self) -> dict[str, Any]:
        """Only what the user chose, so that each default is kept in one place: the service."""
        return {name: value for name, value in asdict(self).items() if value is not None}


_setting = option_in("Settings")


@dataclass(frozen=True)
class SettingOptions(OptionGroup):
    k: K
    strategy: Annotated[
        Literal["aggressive", "contenders", "racing", "uniform", "auto"] | None,
        _setting(
            "aggressive (the default), contenders, racing, uniform, or auto for the recommended.",
            metavar="NAME",
        ),
    ] = None
    rounds: Annotated[int | None, _setting("The most rounds: 3, or 8 for racing.")] = None
    gap: Annotated[float | None, _setting("A lower bound on the score gap at rank k.")] = None
    tolerance: Annotated[
        float | None, _setting("How far below the k-th score is still acceptable.")
    ] = None
    budget: Annotated[int | None, _setting("The most tasks to ask.")] = None
    confidence: Annotated[float | None, _setting("Of the guarantee; 0.95 unless given.")] = None
    calibration: Annotated[
        Literal["exact", "paper"] | None,
        _setting("With --gap: exact (the default), or paper for its constants.", metavar="NAME"),
    ] = None


@dataclass(frozen=True)
class KindOptions(OptionGroup):
    kind: Annotated[
        Literal["compare", "rate"] | None,
        _setting("compare pairs (the default), or rate single items.", metavar="NAME"),
    ] = None
    scale: Annotated[
        tuple[float, float] | None, _setting("The ends of a rate job's scale.", metavar="LOW HIGH")
    ] = None


_models = option_in("Models first, people last")


@dataclass(frozen=True)
class ModelOptions(OptionGroup):
    model_budget: Annotated[int | None, _models("Tasks for models; 20 an item unless given.")] = (
        None
    )
    model_rounds: Annotated[int | None, _models("Rounds for models; 2 unless given.")] = None
    finalists: Annotated[int | None, _models("Items that go on to people; 4 k unless given.")] = (
        None
    )

    def as_setting(self) -> dict[str, Any]:
        given = {name.removeprefix("model_"): value for name, value in self.given().items()}
        return {"models": given} if given else {}


_price = option_in("Time and money")


@dataclass(frozen=True)
class PricingOptions(OptionGroup):
    seconds_per_task: Annotated[float | None, _price("A worker's pace; 10 unless given.")] = None
    hourly_pay: Annotated[float | None, _price("In any currency; 12 unless given.")] = None
    platform_fee: Annotated[
        float | None, _price("What a platform adds to pay: 0.333 for a third.")
    ] = None
    money: Annotated[float | None, _price("The budget as the most to spend, with the fee.")] = None
    people: Annotated[int | None, _price("The budget as workers; give --minutes too.")] = None
    minutes: Annotated[float | None, _price("How long each of those people will work.")] = None
    target_recall: Annotated[
        float | None, _price("The budget as the share of the true top k to find.")
    ] = None

    def as_setting(self) -> dict[str, Any]:
        return {"pricing": self.given()} if self.given() else {}


@dataclass(frozen=True)
class Remote:
    url: Annotated[
        str, Option(envvar="SHORTLIST_URL", help="The service's address.", rich_help_panel="Server")
    ] = f"http://127.0.0.1:{DEFAULT_PORT}"
    api_key: ApiKey = None

    def client(self) -> "Client":
        from shortlist.client import Client, Retries

        if not self.api_key:
            raise InvalidInputError("Give an API key, with --api-key or SHORTLIST_API_KEY.")
        # Someone is waiting, and the usual cause is a wrong address or a server not started.
        return Client(self.url, self.api_key, retries=Retries(attempts=5))


def load_config(database_url: str | None) -> "Config":
    from shortlist.config import Config

    return Config(database_url=database_url) if database_url else Config()


def read_file(path: Path) -> bytes:
    """At most one byte past the readers' limit, so that they refuse a huge file at once."""
    from shortlist.files import MAX_BYTES

    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def require_folder(output: Path) -> None:
    if not output.parent.is_dir():
        raise InvalidInputError(f"There is no folder {output.parent}. Make it, or write elsewhere.")

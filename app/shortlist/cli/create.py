"""Making a job from a file of items."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from shortlist.cli.offline import local_plan
from shortlist.cli.options import (
    AsJson,
    KindOptions,
    ModelOptions,
    OptionGroup,
    PricingOptions,
    Remote,
    Seed,
    option_in,
    read_file,
)
from shortlist.cli.output import busy, counted, say, show_json, show_table, warn
from shortlist.cli.reports import brief, show_plan
from shortlist.cli.settings import JobSettings
from shortlist.errors import InvalidInputError

if TYPE_CHECKING:
    from shortlist.files import ParsedItems, ParsedOutputs
    from shortlist.schemas.jobs import Job

_PREVIEWED = 5

_items = option_in("Items")
_outputs = option_in("A table of item, input and output")
_work = option_in("Work")


@dataclass(frozen=True)
class ItemFile:
    file: Annotated[Path, Argument(help="The items: TXT, CSV, TSV, XLSX, JSON or JSON Lines.")]
    id_column: Annotated[str | None, _items("The column of ids; '' numbers the items.")] = None
    text_column: Annotated[str | None, _items("The column that workers see.")] = None
    header: Annotated[
        bool | None, _items("Whether a row names the columns.", "--header/--no-header")
    ] = None
    item_column: Annotated[str | None, _outputs("The column that names the system.")] = None
    input_column: Annotated[str | None, _outputs("The column of test inputs.")] = None
    output_column: Annotated[str | None, _outputs("The column of outputs.")] = None
    missing: Annotated[
        Literal["refuse", "drop-items", "drop-inputs", "empty"] | None,
        _outputs("If an output is: refuse, drop-items, drop-inputs or empty.", metavar="NAME"),
    ] = None

    def read(self) -> "ParsedItems | ParsedOutputs":
        from shortlist.files.outputs import holds_outputs, parse_outputs

        data, name = read_file(self.file), self.file.name
        columns = (self.item_column, self.input_column, self.output_column)
        for_outputs = any(columns) or self.missing
        for_items = (self.id_column, self.text_column, self.header) != (None, None, None)
        if for_outputs and for_items:
            raise InvalidInputError(
                "--id-column, --text-column and --header are not for a table of outputs. "
                "Leave them out."
            )
        with busy("Reading the items"):
            if for_outputs or (not for_items and holds_outputs(data, name)):
                return parse_outputs(data, name, *columns, self.missing or "refuse")
            return self._read_items(data)

    def _read_items(self, data: bytes) -> "ParsedItems":
        from shortlist.files import MAX_ID_LENGTH, parse_items

        parsed = parse_items(data, self.file.name, self.id_column, self.text_column, self.header)
        has_no_ids = parsed.id_column is None and self.id_column is None
        if has_no_ids and all(len(item.text) <= MAX_ID_LENGTH for item in parsed.items):
            # Results and exports name items by id, and a text says more than a number.
            for item in parsed.items:
                item.id = item.text
        return parsed


@dataclass(frozen=True)
class WorkOptions(OptionGroup):
    title: Annotated[str | None, _work("The file's name unless given.")] = None
    question: Annotated[str | None, _work("What workers are asked.")] = None
    instructions: Annotated[str | None, _work("Shown to workers before they start.")] = None
    lease_seconds: Annotated[float | None, _work("How long a worker may hold a task.")] = None
    quota: Annotated[int | None, _work("The most answers from one worker.")] = None
    repeats: Annotated[
        bool | None, _work("Whether a worker may judge a pair again.", "--repeats/--no-repeats")
    ] = None
    ties: Annotated[bool | None, _work("Whether a tie is an answer.", "--ties/--no-ties")] = None
    skips: Annotated[bool | None, _work("Whether workers may skip.", "--skips/--no-skips")] = None


def create(
    source: ItemFile,
    settings: JobSettings,
    kind: KindOptions,
    models: ModelOptions,
    pricing: PricingOptions,
    work: WorkOptions,
    remote: Remote,
    earlier: Annotated[
        Path | None, Option(help="Comparisons that you already have, for contenders to start from.")
    ] = None,
    seed: Seed = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show the items and the plan; create nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Create a job from a file of items."""
    options = kind.given() | models.as_setting() | pricing.as_setting() | work.given()
    chosen = settings.with_options(options | ({} if seed is None else {"seed": seed}))
    parsed = source.read()
    if not as_json:
        _preview(parsed)
    warn(parsed.warnings)
    votes = _read_earlier(earlier, parsed) if earlier else []
    if dry_run:
        plan = local_plan(len(parsed.items), chosen)
        if as_json:
            show_json(parsed.model_dump() | {"plan": plan})
        else:
            show_plan(plan)
        return
    from shortlist.schemas.jobs import JobRequest

    question = "How good is this?" if chosen.fields.get("kind") == "rate" else "Which is better?"
    fields: dict[str, Any] = {"title": source.file.stem[:200], "question": question}
    fields |= chosen.fields
    # Checked here first, since the service cannot know which option or file a field came from.
    chosen.checked(JobRequest, fields | {"items": [{"id": name, "text": name} for name in "ab"]})
    if inputs := getattr(parsed, "inputs", None):
        fields["inputs"] = inputs
    with remote.client() as client, busy("Creating the job"):
        job = client.create_job(parsed.items, earlier=votes, **fields)
    (show_json if as_json else _show_created)(job)


def _show_created(job: "Job") -> None:
    show_plan(job.plan)
    who = "People" if job.model_join_code else "Workers"
    say(f"Created job {job.id}. {who} join with the code {job.join_code}", style="bold")
    if job.model_join_code:
        say(f"Models go first, with the code {job.model_join_code}", style="bold")


def _read_earlier(path: Path, parsed: "ParsedItems | ParsedOutputs") -> list[tuple[str, str, str]]:
    """The file may name an item by its id, or by a text that no other item has."""
    from shortlist.files import parse_comparisons
    from shortlist.files.table import list_some, quote

    with busy("Reading the comparisons"):
        earlier = parse_comparisons(read_file(path), path.name)
    warn(earlier.warnings)
    uses = Counter(item.text for item in parsed.items)
    id_of = {item.text: item.id for item in parsed.items if uses[item.text] == 1}
    id_of |= {item.id: item.id for item in parsed.items}
    if strangers := [quote(name) for name in earlier.items if name not in id_of]:
        raise InvalidInputError(
            f"{path.name} names items that the job lacks: {list_some(strangers)}. "
            "Add them, choose another --id-column, or remove their rows."
        )
    return [(id_of[vote.left], id_of[vote.right], vote.winner) for vote in earlier.comparisons]


def _preview(parsed: "ParsedItems | ParsedOutputs") -> None:
    from shortlist.files import ParsedOutputs

    summary = counted(len(parsed.items), "item")
    if isinstance(parsed, ParsedOutputs):
        summary += f", each with an output for {counted(len(parsed.inputs), 'input')}"
    elif len(parsed.columns) > 1:
        ids = f" and ids from “{parsed.id_column}”" if parsed.id_column else ""
        summary += f", with text from “{parsed.text_column}”{ids}"
    say(summary, style="bold")
    rows = [[brief(item.id), brief(item.text)] for item in parsed.items[:_PREVIEWED]]
    if len(parsed.items) > _PREVIEWED:
        rows.append(["...", "..."])
    if all(item.id == item.text for item in parsed.items):
        show_table(["Id and text"], (row[1:] for row in rows))
    else:
        show_table(["Id", "Text"], rows)

"""The file that a job is made from, and the earlier comparisons that go with it."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument

from shortlist.cli.options import option_in, read_file
from shortlist.cli.output import busy, counted, say, show_table, warn
from shortlist.cli.reports import brief
from shortlist.errors import InvalidInputError

if TYPE_CHECKING:
    from shortlist.files import ParsedItems, ParsedOutputs

_PREVIEWED = 5

_items = option_in("Items")
_outputs = option_in("A table of item, input and output")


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


def read_earlier(path: Path, parsed: "ParsedItems | ParsedOutputs") -> list[tuple[str, str, str]]:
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


def preview(parsed: "ParsedItems | ParsedOutputs") -> None:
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

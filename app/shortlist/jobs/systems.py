"""Items that are systems: workers see their outputs for a test input, never the items."""

from sqlalchemy import Connection

from shortlist.errors import InvalidInputError
from shortlist.jobs import content
from shortlist.schemas.items import Content
from shortlist.schemas.jobs import JobRequest
from shortlist.store import inputs
from shortlist.store.jobs import JobRow


def check_outputs(request: JobRequest) -> None:
    """Every item needs an output for every input, or some would face easier tests than others."""
    wanted = {given.id for given in request.inputs}
    for index, item in enumerate(request.items):
        if missing := wanted - item.outputs.keys():
            raise InvalidInputError(
                f"Item {item.id!r} has no output for {len(missing):,} of the inputs, among them "
                f"{min(missing)!r}. Add them, or leave the item or those inputs out.",
                field=f"items/{index}/outputs",
            )
        if extra := item.outputs.keys() - wanted:
            raise InvalidInputError(
                f"Item {item.id!r} has an output for {min(extra)!r}, which is not in `inputs`.",
                field=f"items/{index}/outputs",
            )


def add_inputs(connection: Connection, job: JobRow, request: JobRequest) -> None:
    stored = content.keep(connection, job, request.inputs, "inputs/{}")
    inputs.add(connection, job.id, zip((given.id for given in request.inputs), stored, strict=True))


def add_outputs(connection: Connection, job: JobRow, request: JobRequest, position: int) -> None:
    """Those of the item at `position`."""
    shown = [_as_content(request.items[position].outputs[given.id]) for given in request.inputs]
    stored = content.keep(connection, job, shown, f"items/{position}/outputs")
    inputs.add_outputs(connection, job.id, position, stored)


def _as_content(output: str | Content) -> Content:
    # Unchecked, since an empty output is a result to be judged, unlike an empty item.
    return Content.model_construct(text=output) if isinstance(output, str) else output

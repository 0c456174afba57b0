"""A job's settings, from options and from a JSON file that may hold any field of the API's."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import BadParameter, Option

from shortlist.cli.options import SettingOptions, option_in, read_file
from shortlist.errors import InvalidInputError

if TYPE_CHECKING:
    from pydantic import BaseModel

Request = TypeVar("Request", bound="BaseModel")

_FAULTS_SHOWN = 3
_OPTION_OF = {"models/budget": "model_budget", "models/rounds": "model_rounds"}


@dataclass(frozen=True)
class Chosen:
    from_file: dict[str, Any]
    from_options: dict[str, Any]

    @property
    def fields(self) -> dict[str, Any]:
        """An option overrules the file, even within `pricing` or `models`."""
        fields = self.from_file | self.from_options
        for name, value in self.from_options.items():
            if isinstance(value, dict) and isinstance(self.from_file.get(name), dict):
                fields[name] = self.from_file[name] | value
        return fields

    def checked(self, model: type[Request], fields: Mapping[str, Any]) -> Request:
        """A fault is named as the user gave it: by its option, or by its place in the file."""
        from pydantic import ValidationError

        try:
            return model.model_validate(fields)
        except ValidationError as error:
            faults = [
                f"{self._name(fault['loc'])}{fault['msg'].removeprefix('Value error, ')}."
                for fault in error.errors()[:_FAULTS_SHOWN]
            ]
        raise InvalidInputError(" ".join(faults).replace("..", "."))

    def _name(self, location: tuple[int | str, ...]) -> str:
        if not location:
            return ""
        top, path = str(location[0]), "/".join(map(str, location))
        given = self.from_options.get(top)
        is_nested = isinstance(given, dict) and len(location) > 1
        if top in self.from_file and (given is None or (is_nested and location[1] not in given)):
            return f"{path} in --settings: "
        option = _OPTION_OF.get(path, str(location[1]) if is_nested else top)
        return f"--{option.replace('_', '-')}: "


@dataclass(frozen=True)
class JobSettings(SettingOptions):
    k: Annotated[int | None, Option("--k", "-k", help="How many items to pick.")] = None  # type: ignore[assignment]
    settings_file: Annotated[
        Path | None,
        option_in("Settings")("Any of a job's fields, as JSON. Options overrule it.", "--settings"),
    ] = None

    def with_options(self, options: Mapping[str, Any]) -> Chosen:
        given = self.given() | dict(options)
        path = given.pop("settings_file", None)
        chosen = Chosen(_read(path) if path else {}, given)
        if "k" not in chosen.fields:
            raise BadParameter("Give it, or put k in --settings.", param_hint="'--k'")
        return chosen


def _read(path: Path) -> dict[str, Any]:
    import json

    try:
        fields = json.loads(read_file(path))
    except (ValueError, RecursionError) as error:
        raise InvalidInputError(f"{path} is not valid JSON: {error}.") from error
    if not isinstance(fields, dict):
        raise InvalidInputError(f'{path} must hold one JSON object, like {{"k": 5, "quota": 60}}.')
    if taken := sorted(fields.keys() & {"items", "n_items", "inputs", "earlier"}):
        raise InvalidInputError(f"{path} cannot set `{taken[0]}`. The command gives that.")
    return fields

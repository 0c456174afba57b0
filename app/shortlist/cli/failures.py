"""Any exception as one line that a user can act on."""

import typer

from shortlist.errors import ShortlistError, UnavailableError


def describe(error: Exception) -> str:
    from pydantic import ValidationError

    match error:
        case typer.TyperException():
            return f"{error.format_message().rstrip('.')}. See --help.".replace("?.", "?")
        case typer.Abort():
            return "Stopped; nothing was changed."
        case UnavailableError() if error.cause not in error.detail:
            return f"{error.detail} Cause: {error.cause}"
        case ShortlistError():
            return error.detail
        case ValidationError():
            return " ".join(
                _invalid(error.title, fault["loc"], fault["msg"]) for fault in error.errors()[:3]
            )
        case OSError(filename=None):
            return str(error)
        case OSError():
            return f"{error.filename}: {error.strerror}."
    return (
        f"Unexpected {type(error).__name__}: {error} "
        "(set SHORTLIST_DEBUG=1 for a traceback to report)."
    )


def _invalid(model: str, location: tuple[int | str, ...], message: str) -> str:
    """Options are named after the fields that they fill, and variables after `Config`'s."""
    message = message.removeprefix("Value error, ").rstrip(".")
    fields = [part for part in location if isinstance(part, str)]
    if not fields:
        return f"{message}."
    if model == "Config":
        return f"SHORTLIST_{fields[0].upper()}: {message}."
    return f"--{fields[0].replace('_', '-')}: {message}."

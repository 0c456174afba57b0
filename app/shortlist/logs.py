"""The server's log: one JSON object a line, on standard error."""

import logging
import traceback

from pythonjsonlogger.json import JsonFormatter

QUIET_SECONDS = 10


def log_to_stderr(level: str) -> None:
    handler = logging.StreamHandler()
    names = {"levelname": "level", "name": "logger"}
    handler.setFormatter(
        JsonFormatter(
            ["levelname", "name", "message"],
            rename_fields=names,
            timestamp="time",
        )
    )
    handler.addFilter(_FirstOfRepeats())
    # Libraries say more below this level, such as each URL that httpx calls, secrets and all.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("shortlist").setLevel(level.upper())


class _FirstOfRepeats(logging.Filter):
    """In an outage every request fails alike, and the sweeper retries twice a second."""

    def __init__(self) -> None:
        super().__init__()
        self._quiet_until: dict[object, float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        frames = traceback.walk_tb(record.exc_info[2] if record.exc_info else None)
        place = (record.pathname, record.lineno, *((frame.f_code, line) for frame, line in frames))
        if record.created < self._quiet_until.get(place, 0):
            return False
        self._quiet_until[place] = record.created + QUIET_SECONDS
        return True

"""One JSON object a line, on standard error. An exception's text may quote an upload, so it is left out."""

import json
import logging
import re
import traceback
from datetime import UTC, datetime
from typing import Any

from grader.settings import Settings

MAX_MESSAGE = 500
_PASSWORD_IN_URL = re.compile(r"(://[^\s:/@]*:)\S+@")


def start_logging(settings: Settings) -> None:
    """Libraries are heard only from warnings up: below that they quote queries and requests."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines())
    handler.setLevel(settings.log_level.upper())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("grader").setLevel(logging.INFO)
    logging.captureWarnings(True)


def fields(**values: Any) -> dict[str, Any]:
    """For `extra=`. Give ids, counts and fixed words; nothing that a user typed."""
    return {"fields": values}


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # A database's error goes on to quote the row, after its first line.
        message = record.getMessage().strip().partition("\n")[0]
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": _PASSWORD_IN_URL.sub(r"\1***@", message)[:MAX_MESSAGE],
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)
            line["error"] = type(error).__name__
            line["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames[-20:]]
        return json.dumps(line, default=str)

"""The log of a worker, as plain lines or as JSON."""

import json
import logging
from datetime import UTC, datetime
from typing import Literal

LogFormat = Literal["plain", "json"]


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        about = {"time": time, "level": record.levelname, "logger": record.name}
        return json.dumps(about | {"process": record.process, "message": super().format(record)})


def log_as(form: LogFormat) -> None:
    handler = logging.StreamHandler()
    plain = logging.Formatter("%(asctime)s %(levelname)s %(message)s")
    handler.setFormatter(_Json() if form == "json" else plain)
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)

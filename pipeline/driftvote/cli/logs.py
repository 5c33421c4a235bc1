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


class _FewerRepeats(logging.Filter):
    """While a broker is away, the Kafka client logs each retry, hundreds a second."""

    def __init__(self) -> None:
        super().__init__()
        self._last: dict[tuple[str, int], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        place = record.pathname, record.lineno
        is_due = (
            not record.name.startswith("aiokafka") or record.created > self._last.get(place, 0) + 10
        )
        if is_due:
            self._last[place] = record.created
        return is_due


def log_as(form: LogFormat) -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_FewerRepeats())
    plain = logging.Formatter("%(asctime)s %(levelname)s %(message)s")
    handler.setFormatter(_Json() if form == "json" else plain)
    logging.basicConfig(handlers=[handler], force=True)
    logging.captureWarnings(True)

"""Serves /healthz and Prometheus's /metrics for all the workers of one command."""

import logging
import socket
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from driftvote.agents.health import Report
from driftvote.errors import DriftvoteError

log = logging.getLogger(__name__)

USUAL_ADDRESS = "127.0.0.1", 9464
_START_SECONDS = 120  # time to compile, before a worker's first report
_COUNTERS = {"records", "seconds", "ballots", "abstentions", "drift_alarms", "dead_letters"}
_RENAMED = {"seconds": "model_seconds", "bytes": "model_bytes", "size": "members"}


class Board(Collector):
    """The latest report of each worker."""

    def __init__(self, workers: Iterable[str], stall_seconds: float) -> None:
        self._stall_seconds = stall_seconds
        due = time.monotonic() + _START_SECONDS
        self._latest = {worker: (Report(), due) for worker in workers}

    def post(self, worker: str, report: Report) -> None:
        self._latest[worker] = report, time.monotonic()

    def problems(self) -> list[str]:
        found = []
        for worker, (report, posted_at) in self._latest.items():
            if (seconds := time.monotonic() - posted_at) > self._stall_seconds:
                found.append(f"The {worker} worker has not reported for {seconds:.0f} s.")
            found += report.problems
        return found

    def collect(self) -> Iterable[Metric]:
        healthy = Metric("driftvote_healthy", "1 if /healthz passes", "gauge")
        healthy.add_sample(healthy.name, {}, float(not self.problems()))
        families = {healthy.name: healthy}
        # Oldest first, so that a partition's new owner overrides its old one.
        reports = sorted(self._latest.values(), key=lambda pair: pair[1])
        samples = {(s.name, *s.labels.values()): s for report, _ in reports for s in report.samples}
        for sample in samples.values():
            name = f"driftvote_{_RENAMED.get(sample.name, sample.name)}"
            counts = sample.name in _COUNTERS or (
                sample.name.startswith("labels_") and "pending" not in sample.name
            )
            kind, meaning = "counter" if counts else "gauge", sample.name.replace("_", " ")
            family = families.setdefault(name, Metric(name, meaning, kind))
            family.add_sample(name + "_total" * counts, sample.labels, sample.value)
        return families.values()


@contextmanager
def serving(board: Board, listen: str | None) -> Iterator[None]:
    """On HOST:PORT. With none, on loopback: at the usual port, or if that is taken at any."""

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path, problems = self.path.partition("?")[0], board.problems()
            if path == "/metrics":
                status, body = 200, generate_latest(board)
            elif path == "/healthz":
                status = 503 if problems else 200
                body = "\n".join([*(problems or ["ok"]), ""]).encode()
            else:
                status, body = 404, b"There are /healthz and /metrics.\n"
            self.send_response(status)
            self.send_header("Content-Type", CONTENT_TYPE_PLAIN_0_0_4)
            self.send_header("X-Content-Type-Options", "nosniff")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any) -> None:
            """Probes would fill the log."""

    with _bind(listen, Handler) as server:
        log.info("Serving /healthz and /metrics at http://%s:%d", *server.server_address[:2])
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def _bind(listen: str | None, handler: type[BaseHTTPRequestHandler]) -> ThreadingHTTPServer:
    if listen is None:
        try:
            return ThreadingHTTPServer(USUAL_ADDRESS, handler)
        except OSError:
            return ThreadingHTTPServer((USUAL_ADDRESS[0], 0), handler)
    host, _, port = listen.rpartition(":")

    class Server(ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

    try:
        return Server((host.strip("[]") or USUAL_ADDRESS[0], int(port)), handler)
    except (OSError, ValueError, OverflowError) as error:
        raise DriftvoteError(f"--listen {listen} cannot be used as HOST:PORT: {error}.") from None

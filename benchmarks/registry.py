"""A stand-in for a Schema Registry, on loopback."""

import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

_UNKNOWN = {"error_code": 40403, "message": "Schema not found"}


@contextmanager
def registry_of(answers: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    """Gives its URL. The answers are by path."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            answer: Any = answers.get(self.path.partition("?")[0], _UNKNOWN)
            self.send_response(answer.get("error_code", 20000) // 100)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *_: Any) -> None:
            """It would mix with the results."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()

"""As much of GitHub's issues API as filing a ticket needs. It makes every ticket it is sent."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Lock, Thread
from typing import Any
from urllib.parse import parse_qs, urlsplit


class Tracker(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.issues: list[dict[str, Any]] = []
        self.lock = Lock()
        self.answering = Event()
        """While clear, a ticket is made and its sender is kept waiting."""
        self.answering.set()


class _Handler(BaseHTTPRequestHandler):
    server: Tracker

    def do_POST(self) -> None:
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with self.server.lock:
            number = len(self.server.issues) + 1
            issue = {**sent, "number": number, "html_url": f"{self.server.url}/{number}"}
            self.server.issues.append(issue)
        self.server.answering.wait()
        self._answer(201, issue)

    def do_GET(self) -> None:
        query = parse_qs(urlsplit(self.path).query)
        page, size = int(query["page"][0]), int(query["per_page"][0])
        self._answer(200, self.server.issues[(page - 1) * size : page * size])

    def _answer(self, status: int, content: object) -> None:
        with suppress(OSError):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_: object, **__: object) -> None:
        pass


@contextmanager
def fake_tracker() -> Iterator[Tracker]:
    with Tracker() as tracker:
        Thread(target=tracker.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield tracker
        finally:
            tracker.answering.set()
            tracker.shutdown()

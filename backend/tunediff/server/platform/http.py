"""Limits on a request's line and headers, which uvicorn would read for ever and from anyone."""

import asyncio
from http import HTTPStatus

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from tunediff.server.platform.problems import problem

MAX_HEAD_BYTES = 64 * 1024
HEAD_SECONDS = 60


class BoundedHttp(HttpToolsProtocol):
    """The count restarts with each piece of body, so that it also bounds trailers."""

    _room = MAX_HEAD_BYTES
    _head_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_head()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_waiting()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self._await_head()
        while data and not self.transport.is_closing():
            if not self._room:
                self._refuse(f"The URL and headers are over the limit of {MAX_HEAD_BYTES:,} bytes.")
                return
            part, data = data[: self._room], data[self._room :]
            self._room -= len(part)
            super().data_received(part)

    def on_headers_complete(self) -> None:
        self._stop_waiting()
        self._room = MAX_HEAD_BYTES
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._room = MAX_HEAD_BYTES
        super().on_body(body)

    def _await_head(self) -> None:
        if self._head_timer is None:
            self._head_timer = self.loop.call_later(HEAD_SECONDS, self.transport.close)

    def _stop_waiting(self) -> None:
        if self._head_timer is not None:
            self._head_timer.cancel()
            self._head_timer = None

    def _refuse(self, detail: str) -> None:
        status = HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE
        answer = problem(status.value, detail, headers={"Connection": "close"})
        head = [f"HTTP/1.1 {status.value} {status.phrase}".encode()]
        head += [b": ".join(header) for header in answer.raw_headers]
        self.transport.write(b"\r\n".join([*head, b"", bytes(answer.body)]))
        self.transport.close()

"""The least HTTP client, since the generator shares its two cores with the server."""

import asyncio
import gzip
import json
from dataclasses import dataclass
from typing import Any

from lab.processes import LabError

TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str]
    body: bytes

    def json(self) -> Any:
        body = gzip.decompress(self.body) if "content-encoding" in self.headers else self.body
        if self.status >= 300:
            raise LabError(f"The server answered {self.status}: {body[:300]!r}")
        return json.loads(body)


async def call(
    port: int, token: str, path: str, body: bytes | dict[str, Any] | None = None
) -> Reply:
    """On a connection of its own, as the agent calls."""
    data = json.dumps(body).encode() if isinstance(body, dict) else body or b""
    head = (
        f"{'GET' if body is None else 'POST'} /api/v1/{path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
        f"Authorization: Bearer {token}\r\nAccept-Encoding: gzip\r\nConnection: close\r\n"
        f"Content-Type: application/{'gzip' if isinstance(body, bytes) else 'json'}\r\n"
        f"Content-Length: {len(data)}\r\n\r\n"
    )
    async with asyncio.timeout(TIMEOUT_SECONDS):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        try:
            writer.write(head.encode() + data)
            received, _, content = (await reader.read()).partition(b"\r\n\r\n")
        finally:
            writer.close()
    if not received:
        raise ConnectionError("The server closed the connection without an answer.")
    status, *lines = received.decode().lower().split("\r\n")
    return Reply(int(status.split()[1]), dict(line.split(": ", 1) for line in lines), content)

"""Every connection to an address that a user typed is made here."""

import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from http.client import HTTPConnection, HTTPException
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Self

from httpx import Request, Response

from tunediff.server.platform.allowlist import Address, Allowlist
from tunediff.trackers.remote import RefusedError, UnavailableError

Resolve = Callable[[str], list[str]]

CONNECT_SECONDS = 10
# For all the calls of one attempt. It must end well within its job's lease.
ATTEMPT_SECONDS = 45
MAX_ANSWER_BYTES = 16 * 2**20

_GLOBAL_UNICAST, _NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")


def resolve_name(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        carried = IPv4Address(int(address) % 2**32) if address in _NAT64 else address.sixtofour
        if carried:
            return is_public(carried)
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast


@cache
def tls() -> ssl.SSLContext:
    return ssl.create_default_context()


class Outbound:
    """One attempt's connections. At its deadline all are cut, however slowly a server drips."""

    def __init__(
        self,
        allowed: Allowlist,
        resolve: Resolve = resolve_name,
        seconds: float = ATTEMPT_SECONDS,
    ) -> None:
        self._allowed, self._resolve, self._seconds = allowed, resolve, seconds
        self._deadline = time.monotonic() + seconds
        self._sockets: list[socket.socket] = []
        self._watchdog = threading.Timer(seconds, self._cut)
        self._watchdog.daemon = True

    def __enter__(self) -> Self:
        self._watchdog.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._watchdog.cancel()
        self._cut()

    def addresses(self, host: str, *, encrypted: bool) -> list[Address]:
        """Those that may be used. The name is looked up once, so it cannot change afterwards."""
        try:
            found = [ip_address(text) for text in self._resolve(host)]
        except (OSError, UnicodeError) as error:
            raise UnavailableError(f"The name {host} was not found.") from error
        listed = [address for address in found if self._allowed.covers(host, address)]
        public = [address for address in found if address not in listed and is_public(address)]
        if usable := listed + (public if encrypted else []):
            return usable
        what = "would be reached without TLS" if public else "has a private address"
        raise RefusedError(
            f"{host} {what}. The server's operator can allow that in TUNEDIFF_OUTBOUND_ALLOW."
        )

    def connect(self, host: str, port: int, *, encrypted: bool) -> socket.socket:
        """`encrypted` is the caller's promise to start TLS."""
        failure: OSError = TimeoutError()
        for address in self.addresses(host, encrypted=encrypted):
            if (left := self._deadline - time.monotonic()) <= 0:
                break
            try:
                connection = socket.create_connection(
                    (str(address), port), min(left, CONNECT_SECONDS)
                )
            except OSError as error:
                failure = error
                continue
            # A copy, because TLS takes the original over.
            self._sockets.append(connection.dup())
            connection.settimeout(left)
            return connection
        raise failure

    def send(self, request: Request) -> Response:
        try:
            return self._exchange(request)
        except (OSError, HTTPException) as error:
            raise self.explain(request.url.host, error) from error

    def explain(self, host: str, error: Exception) -> RefusedError | UnavailableError:
        if isinstance(error, ssl.SSLCertVerificationError):
            return RefusedError(f"The certificate of {host} is not trusted: {error.verify_message}")
        if isinstance(error, TimeoutError) or time.monotonic() >= self._deadline:
            return UnavailableError(f"{host} did not answer in time.")
        cause = getattr(error, "strerror", None) or "its answer was cut short or unreadable"
        return UnavailableError(f"The connection to {host} failed: {cause}.")

    def _exchange(self, request: Request) -> Response:
        url, encrypted = request.url, request.url.scheme == "https"
        host, port = url.raw_host.decode(), url.port or (443 if encrypted else 80)
        with closing(HTTPConnection(host, port)) as http:
            http.sock = self.connect(host, port, encrypted=encrypted)
            if encrypted:
                http.sock = tls().wrap_socket(http.sock, server_hostname=host)
            headers = {"User-Agent": "TuneDiff", "Connection": "close", **request.headers}
            http.request(request.method, url.raw_path.decode(), request.content or None, headers)
            with http.getresponse() as answer:
                body = answer.read(MAX_ANSWER_BYTES + 1)
                if len(body) > MAX_ANSWER_BYTES or answer.length:
                    raise HTTPException
        kept = [
            (name, value)
            for name, value in answer.getheaders()
            if value.isascii() and name.lower().startswith(("retry-after", "x-ratelimit-"))
        ]
        return Response(answer.status, headers=kept, content=body)

    def _cut(self) -> None:
        for connection in self._sockets:
            with suppress(OSError), closing(connection):
                connection.shutdown(socket.SHUT_RDWR)

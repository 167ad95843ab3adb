"""How many of a namespace's new outbound connections go to one nginx upstream."""

import ipaddress
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tunediff.engine.facts.listeners import ANY_ADDRESS, is_loopback, plain_address
from tunediff.engine.formats.observed import SocketCount


@dataclass(frozen=True)
class UpstreamSockets:
    groups: tuple[SocketCount, ...]
    share: float
    """Of all the sockets that outbound connections from this namespace hold or left behind."""

    def peak(self, state: str) -> float:
        return _total(group for group in self.groups if group.state == state)


def upstream_sockets(
    census: Sequence[SocketCount], servers: Sequence[tuple[str, int]]
) -> UpstreamSockets:
    """TIME-WAIT stays on the side that closed first, so a local upstream's side counts too."""
    ours, others = [], []
    for group in census:
        if not group.outbound and group.state != "TIME-WAIT":
            continue
        if any(_leads_to(group, host, port) for host, port in servers):
            ours.append(group)
        elif group.outbound or is_loopback(group.address):
            others.append(group)
    everything = _total(ours) + _total(others)
    return UpstreamSockets(tuple(ours), _total(ours) / everything if everything else 0)


def names_server(servers: Sequence[tuple[str, int]], address: tuple[str, int]) -> bool:
    """A name cannot be resolved here, so its port has to stand for it."""
    seen, seen_port = address
    return any(
        port == seen_port and (not _is_ip(host) or plain_address(host) == plain_address(seen))
        for host, port in servers
    )


def _leads_to(group: SocketCount, host: str, port: int) -> bool:
    if group.port != port:
        return False
    address = plain_address(group.address)
    if address == plain_address(host):
        return True
    if is_loopback(host):
        return address == ANY_ADDRESS or (host == "localhost" and is_loopback(address))
    # A name cannot be resolved here, so its port has to stand for it.
    return group.outbound and not _is_ip(host)


def _is_ip(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def _total(groups: Iterable[SocketCount]) -> float:
    return sum(max(count for _, count in group.counts) for group in groups)

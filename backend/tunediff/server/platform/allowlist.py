"""The private addresses that the operator lets the server connect to."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network

Address = IPv4Address | IPv6Address

_HOST_NAME = re.compile(r"([a-z0-9_-]+\.)*[a-z][a-z0-9-]*")


@dataclass(frozen=True)
class Allowlist:
    networks: tuple[IPv4Network | IPv6Network, ...]
    names: frozenset[str]

    @classmethod
    def parse(cls, text: str) -> "Allowlist":
        entries = [entry.rstrip(".") for entry in text.lower().replace(",", " ").split()]
        names = frozenset(filter(_HOST_NAME.fullmatch, entries))
        return cls(tuple(ip_network(entry) for entry in entries if entry not in names), names)

    def covers(self, host: str, address: Address) -> bool:
        return host.lower().rstrip(".") in self.names or any(address in n for n in self.networks)

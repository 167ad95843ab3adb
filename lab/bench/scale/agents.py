"""A simulated agent: who it is, and what it sends."""

import random
from dataclasses import dataclass, field
from functools import cache
from ipaddress import IPv4Address
from typing import Any
from uuid import UUID, uuid4

from lab.bench.routine_bundles import PROXIES, SHOPS, Recording

RECORDINGS = (*PROXIES, *SHOPS)
VERSION = "0.1.0"
# Of captures, the share that finds the host in another state, which opens and resolves findings.
CHANGING = 0.1

_recording = cache(Recording)


@dataclass
class Agent:
    number: int
    host_id: UUID = field(default_factory=uuid4)
    credential: str = field(default_factory=lambda: f"td_agent_{uuid4().hex}")

    def __post_init__(self) -> None:
        self.hostname, self.machine_id = f"host-{self.number:05}", f"{self.number:032x}"
        self.address = str(IPv4Address("10.0.0.1") + self.number)
        self.state = RECORDINGS[self.number % len(RECORDINGS)]

    def poll(self, *reports: dict[str, Any]) -> dict[str, Any]:
        return {
            "hostname": self.hostname,
            "machine_id": self.machine_id,
            "agent_version": VERSION,
            "boot_id": self.machine_id,
            "uptime_seconds": 86400,
            "arch": "amd64",
            "accepts": ["collect", "rotate-credential"],
            "reports": reports,
        }

    def capture(self, trigger: str = "schedule") -> bytes:
        if random.random() < CHANGING:
            kind = PROXIES if self.state in PROXIES else SHOPS
            self.state = random.choice([name for name in kind if name != self.state])
        return self.recapture(trigger)

    def recapture(self, trigger: str = "schedule") -> bytes:
        return _recording(self.state).for_host(
            self.hostname, self.machine_id, self.address, trigger
        )

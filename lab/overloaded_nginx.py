"""An nginx whose accept queue is capped by `somaxconn` 128, under 1,500 short-lived clients."""

import contextlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from lab import agent, nginx
from lab.host import LabHost, booted

CLIENTS = 1500
URL = "http://127.0.0.1:8080/"


@dataclass(frozen=True)
class Measurement:
    bundle: Path
    wrk_output: str


@contextlib.contextmanager
def started(folder: Path, hostname: str = "web-1") -> Iterator[LabHost]:
    with booted(folder, hostname) as host:
        agent.install(host)
        host.install("nginx")
        # The kernel's default before 5.4, so no file holds it.
        host.run("sysctl", "--write", "net.core.somaxconn=128")
        nginx.start(host)
        yield host


def measure(host: LabHost, seconds: int) -> Measurement:
    """Capture a bundle while wrk runs."""
    wrk = ["wrk", "-t1", f"-c{CLIENTS}", f"-d{seconds + 1}s", "--latency"]
    wrk += ["-H", "Connection: close", URL]
    with ThreadPoolExecutor() as pool:
        load = pool.submit(host.run, "prlimit", "--nofile=4096", *wrk)
        return Measurement(agent.collect(host, seconds), load.result())


def apply(host: LabHost, patch: str) -> None:
    """Apply a change as its reviewer would: patch, validate, activate."""
    host.run("patch", "--directory=/", "--strip=1", "--fuzz=0", "--batch", stdin=patch)
    host.run("nginx", "-t")
    host.run("sysctl", "--system")
    nginx.restart(host)

"""Bounded load, from inside a lab host to its own addresses."""

from dataclasses import dataclass

from lab.host import LabHost
from lab.programs.script import install_script


@dataclass(frozen=True)
class Wrk:
    url: str
    clients: int
    close: bool = False
    """A new connection for each request."""

    def run(self, host: LabHost, seconds: int) -> str:
        wrk = ["wrk", "-t1", f"-c{self.clients}", f"-d{seconds}s", "--timeout=10s", "--latency"]
        header = ["-H", "Connection: close"] if self.close else []
        return host.run("prlimit", "--nofile=16384", *wrk, *header, self.url)


@dataclass(frozen=True)
class Trickle:
    """A steady, slow stream of new connections, of which `keep` stay open."""

    port: int
    rate: int
    keep: int = 0

    def run(self, host: LabHost, seconds: int) -> str:
        install_script(host, "clients")
        numbers = map(str, (self.port, seconds, self.rate, self.keep))
        return host.run("prlimit", "--nofile=16384", "clients", *numbers)


Load = Wrk | Trickle

"""Redis."""

from dataclasses import dataclass

from lab.host import LabHost
from lab.programs.program import Program

CONFIG = "/etc/redis/redis.conf"


@dataclass(frozen=True, kw_only=True)
class Redis(Program):
    maxclients: int = 10000

    def command(self) -> list[str]:
        return ["redis-server", CONFIG]

    def agent_access(self) -> dict[str, str]:
        return {"kind": "redis", "address": f"127.0.0.1:{self.port}"}

    def install(self, host: LabHost) -> None:
        host.write(
            CONFIG,
            f'bind 127.0.0.1\nport {self.port}\ndir /tmp\nsave ""\nmaxclients {self.maxclients}\n',
        )

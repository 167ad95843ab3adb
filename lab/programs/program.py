"""What the lab needs of a program."""

import shlex
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from lab.host import LabHost
from lab.processes import LabError, wait_until


@dataclass(frozen=True, kw_only=True)
class Program(ABC):
    port: int
    nofile: int = 16384
    """The soft descriptor limit that it starts with."""

    @abstractmethod
    def install(self, host: LabHost) -> None:
        """Write its files."""

    @abstractmethod
    def command(self) -> list[str]:
        """It must stay in the foreground."""

    def agent_access(self) -> dict[str, str] | None:
        """Its entry under `databases` in the agent's config."""
        return None

    def start(self, host: LabHost, prefix: Sequence[str] = ()) -> None:
        pid = host.spawn(*self._launch(prefix), log=self._log)
        host.write(self.pid_file, str(pid))

    def restart_script(self, prefix: Sequence[str] = ()) -> str:
        """What a service manager would do, for an agent to run inside the host."""
        return (
            f"pid=$(cat {self.pid_file}); kill $pid; while [ -e /proc/$pid ]; do sleep 0.1; done; "
            f"setsid {shlex.join(self._launch(prefix))} </dev/null >{self._log} 2>&1 & "
            f"printf %s $! >{self.pid_file}"
        )

    def _launch(self, prefix: Sequence[str]) -> list[str]:
        return [*prefix, "prlimit", f"--nofile={self.nofile}:", *self.command()]

    def await_ready(self, host: LabHost) -> None:
        pid = host.path(self.pid_file).read_text()

        def listens() -> bool:
            if not host.is_running(pid):
                raise LabError(f"{self} exited:\n{host.path(self._log).read_text()[-2000:]}")
            return host.is_listening(pid, self.port)

        wait_until(listens, f"port {self.port} to open", seconds=180)

    def stop(self, host: LabHost) -> None:
        pid = host.path(self.pid_file).read_text()
        host.run("kill", pid)
        wait_until(lambda: not host.is_running(pid), f"port {self.port} to close")

    @property
    def pid_file(self) -> str:
        return f"/run/lab/{self.port}.pid"

    @property
    def _log(self) -> str:
        return f"/var/log/{type(self).__name__.lower()}-{self.port}.log"

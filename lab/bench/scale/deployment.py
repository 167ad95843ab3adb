"""The server's real processes on loopback, and what they use."""

import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from lab.processes import await_ready, free_port, running
from lab.services import private_postgres, private_redis
from tunediff.server.platform.schema_version import migrate
from tunediff.server.platform.settings import Settings
from tunediff.server.runtime import Runtime

WORKERS = 2


@dataclass(frozen=True)
class Process:
    role: str
    cpu_seconds: float
    """With that of its children that have ended."""
    megabytes: float
    peak_megabytes: float


@dataclass(frozen=True)
class Deployment:
    port: int
    runtime: Runtime
    roles: dict[int, str]
    """By the id of each process that we started."""

    def processes(self) -> list[Process]:
        children = defaultdict(list)
        for pid in (int(path.name) for path in Path("/proc").glob("[0-9]*")):
            if fields := _read(pid, "stat").rpartition(")")[2].split():
                children[int(fields[1])].append((pid, sum(map(int, fields[11:15]))))
        found = []
        pending = [(pid, ticks, self.roles.get(pid)) for pid, ticks in children[os.getpid()]]
        for pid, ticks, role in pending:
            command = _read(pid, "cmdline")
            role = role or ("PostgreSQL" if "postgres" in command else "Redis")
            pending += [(child, its_ticks, role) for child, its_ticks in children[pid]]
            if "isolated_child" in command:
                role = f"{role}'s child"
            status = dict(line.split(":", 1) for line in _read(pid, "status").splitlines())
            size, peak = (int(status.get(key, "0").split()[0]) for key in ("VmRSS", "VmHWM"))
            cpu_seconds = ticks / os.sysconf("SC_CLK_TCK")
            found.append(Process(role, cpu_seconds, size * 1024 / 1e6, peak * 1024 / 1e6))
        return found

    def cpu_seconds(self) -> dict[str, float]:
        """By role. A child that was replaced moves to its parent, so the two count as one."""
        used: dict[str, float] = defaultdict(float)
        for process in self.processes():
            used[process.role.removesuffix("'s child")] += process.cpu_seconds
        return {**used, "generator": sum(os.times()[:2])}


def machine_cpu_seconds() -> float:
    """Used by anything, or taken by the hypervisor."""
    user, nice, system, _idle, _iowait, *rest = map(
        int, Path("/proc/stat").read_text().split()[1:9]
    )
    return (user + nice + system + sum(rest)) / os.sysconf("SC_CLK_TCK")


def _read(pid: int, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_text(errors="replace")
    except OSError:
        return ""


@contextmanager
def deployed(folder: Path, *, embedded: bool) -> Iterator[Deployment]:
    """With default settings, and databases that wait for the disk."""
    folder.mkdir()
    env = {name: value for name, value in os.environ.items() if not name.startswith("TUNEDIFF_")}
    env["TUNEDIFF_DATA_DIR"], port = str(folder), free_port()
    commands = {"API": ["serve", f"--port={port}"]}
    with ExitStack() as stack:
        database_url = redis_url = None
        if not embedded:
            database_url = stack.enter_context(private_postgres(folder / "postgres"))
            redis_url = stack.enter_context(private_redis(folder / "redis"))
            env |= {"TUNEDIFF_DATABASE_URL": database_url, "TUNEDIFF_REDIS_URL": redis_url}
            commands |= {"worker": ["worker", f"--concurrency={WORKERS}"], "beat": ["beat"]}
        settings = Settings(data_dir=folder, database_url=database_url, redis_url=redis_url)
        runtime = stack.enter_context(closing(Runtime(settings)))
        migrate(runtime.engine)
        started = {}
        for role, arguments in commands.items():
            command = [sys.executable, "-m", "tunediff.cli.main", *arguments]
            log = folder / f"{role}.log"
            started[role] = stack.enter_context(running(command, log=log, env=env)), log
        for role, (process, log) in started.items():
            await_ready(process, role, _says_it_runs(log), log)
        yield Deployment(port, runtime, {p.pid: role for role, (p, _) in started.items()})


def _says_it_runs(log: Path) -> Callable[[], bool]:
    return lambda: "is running" in log.read_text()

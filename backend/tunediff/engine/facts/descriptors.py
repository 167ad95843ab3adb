"""Open descriptors against each process's own limit."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

from tunediff.engine.facts.host import Fact, Host, Missing
from tunediff.engine.facts.measures import Level, level
from tunediff.engine.formats.observed import Limit, Observations, Process, Service

_CAP_SYS_RESOURCE = 1 << 24
_DEFAULT_NR_OPEN = 1_048_576


@dataclass(frozen=True)
class Usage:
    process: Process
    open: Level
    limit: Limit

    @property
    def fill(self) -> float:
        return self.open.peak / self.limit.soft


@dataclass(frozen=True)
class Program:
    """A service, or the processes of one name."""

    name: str
    service: Service | None
    processes: tuple[Process, ...]

    @property
    def fullest(self) -> Usage | None:
        """The process nearest to its limit, among those that could be measured."""
        return max(filter(None, map(usage, self.processes)), key=lambda u: u.fill, default=None)

    @property
    def fully_measured(self) -> bool:
        return bool(self.processes) and all(map(usage, self.processes))


@dataclass(frozen=True)
class Descriptors(Fact):
    programs: tuple[Program, ...]

    @classmethod
    def of(cls, host: Host) -> Self:
        observed = host.observed
        programs = [
            Program(service.name, service, processes_of(observed, service))
            for service in observed.services
        ]
        in_services = {process.pid for program in programs for process in program.processes}
        by_name = defaultdict(list)
        for process in observed.processes.values():
            if process.pid not in in_services:
                by_name[process.name].append(process)
        programs += [Program(name, None, tuple(group)) for name, group in by_name.items()]
        if not any(program.service or program.fullest for program in programs):
            raise unmeasured("any process")
        return cls(tuple(programs))


def unmeasured(whose: str) -> Missing:
    return Missing(
        f"The descriptors of {whose} could not be counted.",
        "Collect as root, or run `ls /proc/PID/fd | wc -l` and `cat /proc/PID/limits`.",
    )


def processes_of(observed: Observations, service: Service) -> tuple[Process, ...]:
    pids = dict.fromkeys((service.pid, *service.pids))
    return tuple(observed.processes[p] for p in pids if p is not None and p in observed.processes)


def usage(process: Process) -> Usage | None:
    opened, limit = level(process.metrics, "fds.open"), process.limits.get("open files")
    return Usage(process, opened, limit) if opened and limit and limit.soft > 0 else None


def highest_limit(observed: Observations) -> int:
    """`fs.nr_open`, which no process's limit may exceed."""
    reading = observed.sysctls.get("fs.nr_open")
    return (reading.number if reading else None) or _DEFAULT_NR_OPEN


def can_raise_hard_limit(process: Process) -> bool:
    if capabilities := level(process.metrics, "status.CapEff"):
        return bool(int(capabilities.last) & _CAP_SYS_RESOURCE)
    return process.uid == 0 and process.container is None


def own_unit(process: Process) -> str | None:
    """The systemd service that sets this process's limits, unless a login or a runtime does."""
    unit = process.unit or ""
    launcher = unit.removesuffix(".service").partition("@")[0]
    launchers = ("user", "ssh", "sshd", "cron", "crond", "atd", "getty", "docker", "containerd")
    if process.container or not unit.endswith(".service") or launcher in launchers:
        return None
    return unit

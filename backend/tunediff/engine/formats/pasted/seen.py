"""What the readers have found so far. `assemble` turns it into observations."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from tunediff.engine.formats.observed import (
    Flows,
    Limit,
    Listener,
    Mount,
    ProfileEntry,
    Reading,
)
from tunediff.engine.formats.pasted.blocks import Block, Line
from tunediff.engine.formats.pasted.series import Cursor, Series

_PID = re.compile(r"(?:proc/|-p ?|--pid[ =]|\bpid[-_]?)(\d{1,7})\b", re.ASCII)
_LOOKED_UP = re.compile(r"\b(?:pidof|pgrep)(?: +-\w+)* +['\"]?([\w.-]+)|/([\w-]+)\.pid\b")
_WELL_KNOWN = re.compile(r"(?<![a-z])(nginx|java|mysqld|mariadbd|redis-server)(?![a-z])")

Census = dict[tuple[bool, str, str, int], tuple[int, Line]]
"""Sockets by (outbound, state, address, port), with the first line of each group."""


@dataclass(frozen=True, slots=True)
class Logged:
    line: Line
    time: float | None = None
    """Since 1970, or for the kernel possibly since boot."""


@dataclass(eq=False)
class SeenProcess:
    metrics: Series
    block: Block
    """Where it was first seen."""
    pid: int | None = None
    name: str | None = None
    ppid: int | None = None
    uid: int | None = None
    unit: str | None = None
    limits: dict[str, Limit] = field(default_factory=dict)
    settings: dict[str, Reading] = field(default_factory=dict)


@dataclass(eq=False)
class SeenService:
    metrics: Series
    versions: dict[str, str] = field(default_factory=dict)
    settings: dict[str, Reading] = field(default_factory=dict)
    log: list[Logged] | None = None
    pid: int | None = None
    """Its main process, where a log or a status page names it."""
    failing_pid: int | None = None
    """The process that last logged that it had no descriptor left."""

    def logged(self, line: Line, time: float | None) -> None:
        self.log = self.log or []
        self.log.append(Logged(line, time))


class Seen:
    def __init__(self) -> None:
        self.cursor = Cursor()
        self.hostnames: list[str] = []
        self.now: float = 0
        """The latest time that `date` printed."""
        self.kernel: str | None = None
        self.cpus: int | None = None
        self.host = self._series()
        self.network = self._series()
        self.sysctls: dict[str, Reading] = {}
        self.settings: dict[str, Reading] = {}
        self.listeners: list[list[Listener]] = []
        """A list for each table that showed some."""
        self.all_listeners = False
        """Whether one of those tables was not filtered."""
        self.censuses: list[Census] = []
        self.flows: dict[tuple[bool, str, int], Flows] = {}
        self.disks: dict[str, Series] = defaultdict(self._series)
        self.interfaces: dict[str, Series] = defaultdict(self._series)
        self.drivers: dict[str, Series] = defaultdict(self._series)
        """`ethtool -S`, by interface."""
        self.cgroups: dict[str, Series] = defaultdict(self._series)
        self.interrupts: dict[tuple[str, str], Series] = defaultdict(self._series)
        """By number and name, with a metric for each CPU."""
        self.mounts: dict[str, Mount] = {}
        self.processes: dict[int | str, SeenProcess] = {}
        """By PID, or else by name. The key "" is the process that nothing identifies."""
        self.services: dict[str, SeenService] = defaultdict(lambda: SeenService(self._series()))
        """By kind."""
        self.shell_limits: dict[str, Limit] = {}
        self.scrapes: list[list[tuple[Line, str]]] = []
        """Actuator's meters as Prometheus text, a list for each time that they were read."""
        self.kernel_log: list[Logged] = []
        self.log: list[Logged] = []
        self.profile: list[ProfileEntry] = []

    def process(self, key: int | str, name: str | None = None) -> SeenProcess:
        if key not in self.processes:
            pid, known = (key, None) if isinstance(key, int) else (None, key or None)
            self.processes[key] = SeenProcess(self._series(), self.cursor.block, pid, known)
        process = self.processes[key]
        process.name = process.name or name
        return process

    def process_of(self, hint: str) -> SeenProcess:
        """The process that a command or a file's name is about."""
        if match := _PID.search(hint):
            return self.process(int(match[1]))
        match = _LOOKED_UP.search(hint) or _WELL_KNOWN.search(hint.rpartition("/")[2])
        return self.process(match[match.lastindex or 1] if match else "")

    def _series(self) -> Series:
        return Series(self.cursor)

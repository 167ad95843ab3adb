"""A JVM's heap and its collector, from Actuator or else from its options and threads."""

import re
from dataclasses import dataclass
from functools import cached_property

from tunediff.engine.facts.measures import level
from tunediff.engine.facts.spring import SpringApp
from tunediff.engine.facts.usage import cgroup_limit
from tunediff.engine.model.base import Source

_XMX = re.compile(r"(?<!\S)(?:-Xmx|-XX:MaxHeapSize=)([0-9]{1,15})([kmgt]?)(?!\S)", re.I)
_COLLECTOR_THREADS = ("GC Thread", "G1 Conc", "ZWorker", "XWorker", "Shenandoah", "VM Thread")


@dataclass(frozen=True, eq=False)
class Jvm:
    app: SpringApp

    @cached_property
    def option(self) -> tuple[int, Source] | None:
        """The `-Xmx` that wins, in bytes."""
        process = self.app.process
        if process is None:
            return None
        words = process.cmdline
        own = words[: words.index("-jar")] if "-jar" in words else words
        places = [
            (name, process.environ.get(name, ""))
            for name in ("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS")
        ]
        places += [
            ("command line", " ".join(own)),
            ("_JAVA_OPTIONS", process.environ.get("_JAVA_OPTIONS", "")),
        ]
        found = [(place, match) for place, text in places for match in _XMX.finditer(text)]
        if not found:
            return None
        place, last = found[-1]
        unit = 1024 ** " kmgt".index(last[2].lower() or " ")
        return int(last[1]) * unit, Source(path=place, text=last[0])

    @property
    def max_heap(self) -> float | None:
        told = self.app.gauge("jvm.memory.max")
        return self.option[0] if self.option else (told.last or None) if told else None

    @property
    def live_share(self) -> float | None:
        """How much of the heap a collection cannot free."""
        used = self.app.gauge("jvm.memory.used")
        if used is None or not self.max_heap:
            return None
        return min(value for _, value in used.points) / self.max_heap

    @cached_property
    def memory_limit(self) -> tuple[float, str] | None:
        observed = self.app.observed
        total = level(observed.metrics, "meminfo.MemTotal")
        limit = cgroup_limit(observed, self.app.process, "memory.max")
        if total and total.last <= limit:
            return total.last, "the host's memory"
        return (limit, "its cgroup's limit") if limit < float("inf") else None

    @property
    def collector_cores(self) -> float | None:
        return self.app.thread_cores(*_COLLECTOR_THREADS)

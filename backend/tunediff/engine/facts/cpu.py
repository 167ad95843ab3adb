"""How the CPUs spent their time."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

from tunediff.engine.facts.host import Fact, Host, Missing
from tunediff.engine.facts.measures import Level, activity
from tunediff.engine.formats.procfs import CPU_STATES

BUSY_STATES = ("user", "nice", "system", "irq", "softirq")


@dataclass(frozen=True)
class Cpu(Fact):
    busy: Level
    """The fraction of all CPUs' time spent working, so without I/O wait and steal."""

    @classmethod
    def of(cls, host: Host) -> Self:
        states = {state: activity(host.observed.metrics, f"cpu.{state}") for state in CPU_STATES}
        user, idle = states["user"], states["idle"]
        missing = Missing("CPU use was not measured.", "Run `vmstat 1 10` under load.")
        if user is None or idle is None:
            raise missing
        busy: dict[float, float] = defaultdict(float)
        total: dict[float, float] = defaultdict(float)
        for state, spent in states.items():
            for time, rate in spent.points if spent else ():
                total[time] += rate
                busy[time] += rate if state in BUSY_STATES else 0
        whole = {time for time, _ in user.points} & {time for time, _ in idle.points}
        points = tuple((time, busy[time] / total[time]) for time in sorted(whole) if total[time])
        if not points:
            raise missing
        return cls(Level(points, user.sources))

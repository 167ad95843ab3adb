"""Numbers as a source gave them. `facts.measures` turns them into rates and levels.

A metric is named `family.Field` after the kernel's own spelling, and sizes are in bytes whatever
the source printed. docs/engine.md lists the families.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum

from tunediff.engine.model.base import Source

Point = tuple[float, float]
"""(seconds since the capture began, value)."""


class Kind(Enum):
    """From the most to the least informative about the present."""

    COUNTER = "counter"
    """Readings of a number that only grows. One reading alone is a total since boot."""
    RATE = "rate"
    """Per-second values, each ending at its point's time, as sar and vmstat print them."""
    INCREASE = "increase"
    """One recent growth of a counter over an unknown time, as nstat prints it."""
    GAUGE = "gauge"
    """Readings of a level, such as free memory."""


@dataclass(frozen=True)
class Metric:
    kind: Kind
    points: tuple[Point, ...]
    """Never empty, and in order of time."""
    sources: tuple[Source, ...] = ()
    """The raw lines of the first and the last reading."""

    @property
    def is_lone_total(self) -> bool:
        return self.kind is Kind.COUNTER and len(self.points) == 1


Family = Callable[[str], Metric | None]
"""Finds one field of a family, such as `ListenOverflows` in `TcpExt`."""


class Metrics:
    """The metrics of one scope (host, namespace, process or service), each parsed on first use."""

    def __init__(self, families: Mapping[str, Family] | None = None) -> None:
        self._families = families or {}
        self._found: dict[str, Metric | None] = {}

    @classmethod
    def of(cls, metrics: Iterable[tuple[str, Metric]]) -> "Metrics":
        """Metrics that are already parsed. Of two with one name, a lone total gives way."""
        result = cls()
        for name, metric in metrics:
            known = result._found.get(name)
            if known is None or (known.is_lone_total and not metric.is_lone_total):
                result._found[name] = metric
        return result

    def get(self, name: str) -> Metric | None:
        if name not in self._found:
            family, _, field = name.partition(".")
            find = self._families.get(family)
            self._found[name] = find(field) if find else None
        return self._found[name]

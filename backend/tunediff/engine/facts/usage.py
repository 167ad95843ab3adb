"""How much CPU some processes used."""

from collections.abc import Iterable

from tunediff.engine.facts.measures import activity
from tunediff.engine.formats.observed import Observations, Process

USUAL_CLOCK_TICKS = 100


def cores_used(observed: Observations, processes: Iterable[Process]) -> float | None:
    """None when none of them was measured."""
    spent = (activity(p.metrics, f"stat.{mode}") for p in processes for mode in ("utime", "stime"))
    rates = [ticks.per_second for ticks in spent if ticks and ticks.per_second is not None]
    return sum(rates) / (observed.clock_ticks or USUAL_CLOCK_TICKS) if rates else None

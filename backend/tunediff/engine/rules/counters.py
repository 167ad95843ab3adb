"""When a count of failures is large enough to fire a rule, and whether it is about the present."""

from collections.abc import Iterable, Sequence

from pydantic import Field

from tunediff.engine.facts.measures import Activity
from tunediff.engine.formats.observed import LogLine
from tunediff.engine.model.findings import Evidence
from tunediff.engine.rules import evidence
from tunediff.engine.rules.rule import Thresholds
from tunediff.engine.rules.wording import count

UNDATED = "Nothing shows when this happened, so run the check to see if it still does."


class CountThresholds(Thresholds):
    in_capture: float = Field(100, description="Events in a capture that count.")
    since_boot: float = Field(10000, description="Events since boot, when no rate is known.")

    def exceeded(self, events: Activity | None) -> Activity | None:
        """`events`, if there are enough of them."""
        return events if events and events.count >= max(self._needed(events), 1) else None

    def evidence(self, label: str, events: Activity) -> Evidence:
        when = "in a capture" if events.recent else "since boot"
        return evidence.of_activity(label, events, f"{count(self._needed(events))} {when}")

    def _needed(self, events: Activity) -> float:
        return self.in_capture if events.recent else self.since_boot


def ratio(part: Activity | None, whole: Activity | None) -> float | None:
    if part is None or whole is None or not part.comparable_with(whole) or not whole.count:
        return None
    return min((part.per_second or part.count) / (whole.per_second or whole.count), 1)


def is_current(events: Iterable[Activity | None], logged: Sequence[LogLine] = ()) -> bool:
    return any(e and e.recent for e in events) or any(line.current for line in logged)


def unless_disproved(logged: list[LogLine], counter: Activity | None) -> list[LogLine]:
    """Lines of unknown age do not count against a counter that is known to stand still."""
    if counter and counter.recent and counter.count == 0:
        return [line for line in logged if line.current]
    return logged


def dated(reason: str, current: bool) -> str:
    return reason if current else f"{reason} {UNDATED}"

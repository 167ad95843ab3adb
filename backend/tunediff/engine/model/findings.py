"""A finding: what is wrong, the proof, and the fix."""

from tunediff.engine.model.base import Activation, Model, Priority, Risk, Source
from tunediff.engine.model.fixes import Intent


class Series(Model):
    """Values over the capture, as (seconds since its start, value)."""

    label: str
    unit: str
    points: tuple[tuple[float, float], ...]
    threshold: float | None = None


class Evidence(Model):
    """One measurement or setting, beside what it was compared with."""

    label: str
    value: str
    """For people, with its unit: "1,128/s"."""
    number: float | None = None
    threshold: str | None = None
    series: Series | None = None
    sources: tuple[Source, ...] = ()


class Fix(Model):
    summary: str
    intents: tuple[Intent, ...] = ()
    """Empty when the fix is advice."""
    activation: Activation | None = None
    risk: Risk = Risk.LOW
    risk_note: str = ""
    opt_in: bool = False
    """A trade-off. It is never in a default plan."""


class Workload(Model):
    """How busy the host was, so that a quiet capture cannot clear a fault that needs load."""

    name: str
    value: float
    label: str = ""
    """For people: "open connections to nginx"."""
    unit: str = ""


class Finding(Model):
    rule: str = ""
    """The runner fills this in, and `caused_by`."""
    priority: Priority
    confirmed: bool = True
    title: str
    subject: str
    """Stable across restarts, such as "nginx 127.0.0.1:8080". With `rule`, it is the key."""
    priority_reason: str
    share: float | None = None
    """The fraction of work affected, which orders findings of one priority."""
    evidence: tuple[Evidence, ...]
    fix: Fix
    check_command: str
    seen_under: Workload | None = None
    caused_by: str | None = None
    """The key of the finding that explains this one."""
    port: int | None = None
    """Where its subject listens, so that it can explain a finding on another host."""
    waits_on: tuple[str, ...] = ()
    """The servers elsewhere that may be its cause, each as "10.0.0.5:3306"."""

    @property
    def key(self) -> str:
        return f"{self.rule}:{self.subject}"

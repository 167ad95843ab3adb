"""What the backlog rules share: which listeners overflow, and which limit binds each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pydantic import Field

from tunediff.engine.facts.backlogs import AskedBacklog, asked_backlog
from tunediff.engine.facts.host import Host, Missing
from tunediff.engine.facts.listeners import Endpoint
from tunediff.engine.facts.measures import Level
from tunediff.engine.facts.overflows import NamespaceOverflows, Overflows
from tunediff.engine.facts.workloads import TRAFFIC, Workloads
from tunediff.engine.formats.observed import Reading
from tunediff.engine.model.base import Priority
from tunediff.engine.model.findings import Evidence, Finding, Fix
from tunediff.engine.rules import evidence
from tunediff.engine.rules.counters import is_a_trace
from tunediff.engine.rules.queues.deepening import LARGEST_BACKLOG, SMALLEST_BACKLOG, SOMAXCONN
from tunediff.engine.rules.rule import Symptom, Thresholds
from tunediff.engine.rules.sizing import Sized, with_headroom
from tunediff.engine.rules.wording import count, percent

_KERNEL_DEFAULTS = (128, 4096)


class OverflowThresholds(Thresholds):
    burst: float = Field(100, description="Overflows in a capture that count, however brief.")
    steady: float = Field(20, description="Overflows that count when they keep happening.")
    steady_samples: float = Field(5, description="Samples with overflows that make them steady.")
    since_boot: float = Field(1000, description="Overflows since boot, when no rate is known.")

    def exceeded_in(self, overflows: NamespaceOverflows) -> bool:
        dropped = overflows.dropped
        if dropped is None:
            return overflows.seen_full
        if not dropped.recent:
            if overflows.seen_full:
                return dropped.count > 0
            return dropped.count >= self.since_boot and not is_a_trace(dropped, overflows.accepted)
        steady = dropped.count >= self.steady and dropped.active_intervals >= self.steady_samples
        return steady or dropped.count >= self.burst

    def evidence(self, overflows: NamespaceOverflows) -> tuple[Evidence, ...]:
        if overflows.dropped is None:
            return ()
        threshold = f"{count(self.burst)} in a capture, or {count(self.steady)} if steady"
        if not overflows.recent:
            threshold = f"{count(self.since_boot)} since boot, or any with a full queue"
        return (evidence.of_activity("Accept queue overflows", overflows.dropped, threshold),)


def harm(overflows: NamespaceOverflows) -> str:
    if not overflows.recent and overflows.seen_full:
        return (
            "Connections are failing: a queue was full, and a full queue drops handshakes. "
            "Run the check to see how often."
        )
    if not overflows.recent:
        return "Connections have been dropped since boot. Run the check to see if they still are."
    share = f"{percent(overflows.share)} of" if overflows.share else "some"
    return (
        f"Connections are failing: {share} handshakes were dropped, "
        "and each drop stalls a client for a second or more."
    )


def check_command(overflows: NamespaceOverflows, then: str) -> str:
    return overflows.network.watch("TcpExt.ListenOverflows", then=then)


def queue_evidence(endpoint: Endpoint) -> Evidence:
    queue = Level(endpoint.queue, (endpoint.fullest.source,))
    return evidence.of_level("Accept queue length", queue, endpoint.fullest.limit or 0)


def stalling_findings(endpoint: Endpoint) -> tuple[str, ...]:
    """The findings that keep a program from accepting, and so fill any queue."""
    rules = ("fd-limit", "nginx-worker-connections", "tomcat-max-connections")
    return tuple(f"{rule}:{endpoint.owner}" for rule in rules)


@dataclass(frozen=True)
class Overflowing:
    """One listener that overflows."""

    host: Host
    overflows: NamespaceOverflows
    endpoint: Endpoint
    singled_out: str
    limit: int
    somaxconn: Reading
    cap: int
    thresholds: OverflowThresholds

    @property
    def owner(self) -> str:
        return self.endpoint.owner or f"The service on port {self.endpoint.port}"

    @cached_property
    def asked(self) -> AskedBacklog | None:
        return asked_backlog(self.host, self.endpoint, self.endpoint.fullest)

    @property
    def is_stale(self) -> bool:
        """Both settings allow more than the socket has, so one was raised after `listen()`."""
        if self.asked is None:
            return self._was_capped
        return self.limit < min(self.asked.value, self.cap)

    @property
    def _was_capped(self) -> bool:
        return self.somaxconn.earlier == str(self.limit) and self.limit < self.cap

    @property
    def kernel_binds(self) -> bool:
        from_kernel = self.limit in _KERNEL_DEFAULTS or self._was_capped
        return self.limit >= self.cap or (self.is_stale and from_kernel)

    @property
    def target(self) -> Sized:
        """At worst, each packet dropped in the worst second was another waiting client."""
        drops = self.overflows.dropped
        peak = (drops.peak or 0) * (self.overflows.part_of(self.endpoint) or 1) if drops else 0
        dropped = f"{count(peak)} dropped in the worst second" if peak else "as many again dropped"
        sized = with_headroom(
            self.limit + (peak or self.limit), f"({count(self.limit)} queued + {dropped})"
        )
        return sized.at_least(SMALLEST_BACKLOG).at_most(LARGEST_BACKLOG)

    def too_deep_already(self) -> Fix:
        return Fix(
            summary=f"Tuning will not help: a queue of {count(self.limit)} is already deep. "
            "The service accepts connections more slowly than they arrive, so give it more "
            "capacity or have its clients reuse connections."
        )

    def finding(self, title: str, fix: Fix) -> Symptom:
        asked, share = self.asked, self.overflows.share
        finding = Finding(
            priority=Priority.P0,
            confirmed=self.overflows.recent,
            title=title,
            subject=self.endpoint.subject,
            priority_reason=harm(self.overflows),
            share=share and share * (self.overflows.part_of(self.endpoint) or 1),
            port=self.endpoint.port,
            evidence=(
                *self.thresholds.evidence(self.overflows),
                queue_evidence(self.endpoint),
                Evidence(label="Why this listener", value=self.singled_out),
                evidence.of_setting(SOMAXCONN, self.somaxconn),
                *([evidence.of_setting(asked.name, asked.setting)] if asked else []),
            ),
            fix=fix,
            check_command=check_command(self.overflows, f"ss -lnt sport = :{self.endpoint.port}"),
            seen_under=self.host.need(Workloads).under(TRAFFIC, self.endpoint),
        )
        return Symptom(finding, stalling_findings(self.endpoint), harmful_only=True)


def overflowing(
    host: Host, overflows: Overflows, thresholds: OverflowThresholds
) -> Iterator[Overflowing | Missing]:
    yield from overflows.gaps
    for found in filter(thresholds.exceeded_in, overflows.namespaces):
        somaxconn = found.network.sysctl(SOMAXCONN)
        if not found.suspects:
            yield Missing(
                "An accept queue overflowed, but no working listener could be singled out.",
                "See the listen-overflow finding.",
            )
        elif somaxconn is None or somaxconn.number is None:
            yield Missing(f"{SOMAXCONN} was not read.", f"Run `sysctl {SOMAXCONN}`.")
        else:
            for suspect in found.suspects:
                endpoint, cap = suspect.endpoint, somaxconn.number
                limit = endpoint.fullest.limit or 0
                yield Overflowing(
                    host, found, endpoint, suspect.why, limit, somaxconn, cap, thresholds
                )

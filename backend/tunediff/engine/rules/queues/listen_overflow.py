"""An accept queue overflows, and a deeper one is not known to help.

The kernel counts overflows for a whole network namespace. This rule fires when no listener can be
singled out, or when a listener has stopped accepting altogether, where any queue would fill. It
changes no setting, and says what to look at next.
"""

from collections.abc import Iterator

from tunediff.engine.facts.listeners import Endpoint
from tunediff.engine.facts.overflows import Overflows
from tunediff.engine.facts.workloads import TRAFFIC, Workloads
from tunediff.engine.model.base import Priority
from tunediff.engine.model.findings import Finding, Fix
from tunediff.engine.rules.queues.deepening import SOMAXCONN, backlog_setting
from tunediff.engine.rules.queues.overflowing import (
    OverflowThresholds,
    check_command,
    harm,
    queue_evidence,
    stalling_findings,
)
from tunediff.engine.rules.rule import Outcome, Symptom, rule


@rule("listen-overflow", reference="listen(2)")
def check(
    overflows: Overflows, workloads: Workloads, thresholds: OverflowThresholds
) -> Iterator[Outcome]:
    yield from overflows.gaps
    for found in filter(thresholds.exceeded_in, overflows.namespaces):
        unattributed = Finding(
            priority=Priority.P0,
            confirmed=found.recent,
            title="An accept queue drops connections, and its limit could not be identified",
            subject=found.network.subject,
            priority_reason=harm(found),
            share=found.share,
            evidence=thresholds.evidence(found),
            fix=Fix(
                summary="Under load, watch `ss -lntp` for a listener whose Recv-Q reaches its "
                f"Send-Q, and compare that with `sysctl {SOMAXCONN}`. A longer capture may "
                "also catch it."
            ),
            check_command=check_command(found, "ss -lntp"),
            seen_under=workloads.under(TRAFFIC, found.network.namespace),
        )
        for endpoint in found.stalled:
            stall = {
                "title": f"{endpoint.owner or 'A listener'} has stopped accepting connections "
                f"on port {endpoint.port}",
                "subject": endpoint.subject,
                "port": endpoint.port,
                "evidence": (*unattributed.evidence, queue_evidence(endpoint)),
                "fix": Fix(
                    summary="Find out why it is stopped, blocked or out of descriptors, "
                    "before you restart it. A deeper queue would fill too."
                ),
            }
            causes = stalling_findings(endpoint)
            yield Symptom(unattributed.model_copy(update=stall), causes, harmful_only=True)
        if not found.suspects and not found.stalled:
            yield unattributed
        elif found.network.number(SOMAXCONN) is None:
            for endpoint in (suspect.endpoint for suspect in found.suspects):
                causes = stalling_findings(endpoint)
                yield Symptom(_unexplained(unattributed, endpoint), causes, harmful_only=True)


def _unexplained(finding: Finding, endpoint: Endpoint) -> Finding:
    """The listener is known, and somaxconn is not."""
    limit = endpoint.fullest.limit
    summary = (
        f"Run `sysctl {SOMAXCONN}`. If that is {limit} too, raise it and restart the service. "
        f"If it is higher, raise {backlog_setting(endpoint)} instead."
    )
    named = {
        "title": f"{endpoint.owner or 'The service'} on port {endpoint.port} drops connections: "
        f"its queue of {limit} overflows",
        "subject": endpoint.subject,
        "port": endpoint.port,
        "evidence": (*finding.evidence, queue_evidence(endpoint)),
        "fix": Fix(summary=summary),
    }
    return finding.model_copy(update=named)

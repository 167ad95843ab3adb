"""An accept queue overflows, and a deeper one is not known to help.

The kernel counts overflows for a whole network namespace. This rule fires when no listener can be
singled out, or when a listener has stopped accepting altogether, where any queue would fill. It
changes no setting, and says what to look at next.
"""

from collections.abc import Iterator

from tunediff.engine.facts.overflows import NamespaceOverflows, Overflows
from tunediff.engine.facts.workloads import NEW_CONNECTIONS, Workloads
from tunediff.engine.model.base import Priority
from tunediff.engine.model.findings import Finding, Fix
from tunediff.engine.rules.queues.overflowing import (
    SOMAXCONN,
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
            confirmed=found.dropped.recent,
            title="An accept queue drops connections, and its limit could not be identified",
            subject=_subject(found),
            priority_reason=harm(found),
            share=found.share,
            evidence=(thresholds.evidence(found),),
            fix=Fix(
                summary="Under load, watch `ss -lntp` for a listener whose Recv-Q reaches its "
                f"Send-Q, and compare that with `sysctl {SOMAXCONN}`. A longer capture may "
                "also catch it."
            ),
            check_command=check_command(found, "ss -lntp"),
            seen_under=workloads.under(NEW_CONNECTIONS),
        )
        for endpoint in found.stalled:
            stall = {
                "title": f"{endpoint.owner or 'A listener'} has stopped accepting connections "
                f"on port {endpoint.port}",
                "subject": endpoint.subject,
                "evidence": (*unattributed.evidence, queue_evidence(endpoint)),
                "fix": Fix(
                    summary="Find out why it is stopped, blocked or out of descriptors, "
                    "before you restart it. A deeper queue would fill too."
                ),
            }
            yield Symptom(unattributed.model_copy(update=stall), stalling_findings(endpoint))
        explained = found.suspects and SOMAXCONN in found.namespace.sysctls
        if not explained and not found.stalled:
            yield unattributed


def _subject(found: NamespaceOverflows) -> str:
    if found.namespace.is_host:
        return "host"
    owners = sorted({endpoint.owner for endpoint in found.endpoints if endpoint.owner})
    return f"namespace of {owners[0]}" if owners else "private namespace"

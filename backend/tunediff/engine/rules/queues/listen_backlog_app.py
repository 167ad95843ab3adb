"""A program's own backlog is dropping connections.

A connection waits in its listener's accept queue until the program takes it. When the queue is
full the kernel drops handshakes, so clients stall for a second or more and retry. This program
asks for a shorter queue than `net.core.somaxconn` allows, so raising `somaxconn` alone does
nothing. nginx asks for 511 unless `listen` has `backlog=`, Tomcat for 100 unless
`server.tomcat.accept-count` is set, and Redis for 511 unless `tcp-backlog` is.

The fix raises the program's backlog as far as `somaxconn` allows. It raises `somaxconn` as well
only when that leaves no room to double the queue.
"""

from collections.abc import Iterator

from tunediff.engine.facts.backlogs import ACCEPT_COUNT, TCP_BACKLOG
from tunediff.engine.facts.host import Host, Missing
from tunediff.engine.facts.overflows import Overflows
from tunediff.engine.model.base import Activation
from tunediff.engine.model.findings import Fix
from tunediff.engine.rules.queues.deepening import (
    RISK_NOTE,
    backlog_setting,
    raise_backlog,
    raise_somaxconn,
    relistening,
)
from tunediff.engine.rules.queues.overflowing import (
    Overflowing,
    OverflowThresholds,
    overflowing,
)
from tunediff.engine.rules.rule import Outcome, rule
from tunediff.engine.rules.wording import count


@rule("listen-backlog-app", reference="listen(2)", seen_live=True)
def check(host: Host, overflows: Overflows, thresholds: OverflowThresholds) -> Iterator[Outcome]:
    for listener in overflowing(host, overflows, thresholds):
        if isinstance(listener, Missing):
            yield listener
        elif not listener.kernel_binds:
            yield listener.finding(
                f"{listener.owner} drops connections: "
                f"its own backlog caps its queue at {listener.limit}",
                _fix(listener),
            )


def _fix(listener: Overflowing) -> Fix:
    target, asked = listener.target, listener.asked
    if target.value <= listener.limit:
        return listener.too_deep_already()
    if asked and listener.is_stale:
        verb = "Restart" if asked.name in (ACCEPT_COUNT, TCP_BACKLOG) else "Reload"
        return Fix(
            summary=f"{verb} {listener.owner}. Its configuration asks for {count(asked.value)}, "
            f"but it is still running with {count(listener.limit)}.",
            activation=Activation(verb.lower()),
        )

    cap_binds_next = listener.cap < min(2 * listener.limit, target.value)
    if not cap_binds_next:
        target = target.at_most(listener.cap, "somaxconn")
    intents = raise_backlog(listener.host, listener.endpoint, target.value, target.reason)
    setting = asked.name if asked else backlog_setting(listener.endpoint)
    summary = f"Raise {setting} to {target.value}."
    if not intents:
        summary += f" {target.reason}"
    if cap_binds_next:
        reason = f"At {listener.cap} it would cap the new backlog of {target.value}."
        intents += (raise_somaxconn(listener.endpoint, target.value, reason),)
        summary += f" Raise somaxconn to match, because at {listener.cap} it would bind next."
    else:
        summary += f" somaxconn ({listener.cap}) already allows it."
    return Fix(
        summary=summary,
        intents=intents,
        activation=relistening(listener.endpoint, intents),
        risk_note=RISK_NOTE,
    )

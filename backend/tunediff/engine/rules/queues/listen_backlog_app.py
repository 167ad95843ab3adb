"""A program's own backlog is dropping connections.

A connection waits in its listener's accept queue until the program takes it. When the queue is
full the kernel drops handshakes, so clients stall for a second or more and retry. This program
asks for a shorter queue than `net.core.somaxconn` allows, so raising `somaxconn` alone does
nothing. nginx asks for 511 unless `listen` has `backlog=`, and Tomcat for 100 unless
`server.tomcat.accept-count` is set.

The fix raises the program's backlog as far as `somaxconn` allows. It raises `somaxconn` as well
only when that leaves no room to double the queue.
"""

from collections.abc import Iterator

from tunediff.engine.facts.backlogs import ACCEPT_COUNT
from tunediff.engine.facts.host import Host, Missing
from tunediff.engine.facts.overflows import Overflows
from tunediff.engine.model.base import Activation
from tunediff.engine.model.findings import Fix
from tunediff.engine.rules.queues.overflowing import (
    RISK_NOTE,
    Overflowing,
    OverflowThresholds,
    overflowing,
)
from tunediff.engine.rules.rule import Outcome, rule
from tunediff.engine.rules.wording import count

_SETTING_IN = {
    "nginx": "backlog= on the listen directive",
    "redis-server": "tcp-backlog",
    "gunicorn": "--backlog",
    "uwsgi": "listen",
    "mysqld": "back_log",
    "mariadbd": "back_log",
}


@rule("listen-backlog-app", reference="listen(2)")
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
        verb = "Restart" if asked.name == ACCEPT_COUNT else "Reload"
        return Fix(
            summary=f"{verb} {listener.owner}. Its configuration asks for {count(asked.value)}, "
            f"but it is still running with {count(listener.limit)}.",
            activation=Activation(verb.lower()),
        )

    cap_binds_next = listener.cap < min(2 * listener.limit, target.value)
    if not cap_binds_next:
        target = target.at_most(listener.cap, "somaxconn")
    intents = listener.raise_backlog(target.value, target.reason)
    setting = asked.name if asked else _SETTING_IN.get(listener.owner, "the service's backlog")
    summary = f"Raise {setting} to {target.value}."
    if not intents:
        summary += f" {target.reason}"
    if cap_binds_next:
        reason = f"At {listener.cap} it would cap the new backlog of {target.value}."
        intents += (listener.raise_somaxconn(target.value, reason),)
        summary += f" Raise somaxconn to match, because at {listener.cap} it would bind next."
    else:
        summary += f" somaxconn ({listener.cap}) already allows it."
    return Fix(
        summary=summary,
        intents=intents,
        activation=listener.activation(intents),
        risk_note=RISK_NOTE,
    )

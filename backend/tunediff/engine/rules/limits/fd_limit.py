"""A process is running out of file descriptors.

Every socket and open file takes a descriptor. At its limit a process cannot accept clients,
connect or open files, and the clients that it never accepted just wait, often with no error.

The fix raises the limit where it is really set: `worker_rlimit_nofile` for nginx workers, a
drop-in for a systemd service, and the ulimit for a container. `limits.conf` reaches only login
sessions, and `fs.file-max` is a different limit. When the descriptors are connections that the
process never closed, a higher limit only postpones the failure, so no change is offered.
"""

from collections.abc import Iterator

from pydantic import Field

from tunediff.engine.facts.descriptors import (
    Descriptors,
    Program,
    Usage,
    highest_limit,
    own_unit,
    unmeasured,
)
from tunediff.engine.facts.host import Host
from tunediff.engine.facts.listeners import endpoints
from tunediff.engine.facts.measures import level
from tunediff.engine.facts.nginx import NginxServers
from tunediff.engine.facts.workloads import OPEN_CONNECTIONS, Workloads
from tunediff.engine.formats.observed import LogLine
from tunediff.engine.model.base import Activation, Priority, Risk
from tunediff.engine.model.findings import Evidence, Finding, Fix
from tunediff.engine.model.fixes import SetUnitLimit
from tunediff.engine.rules import evidence
from tunediff.engine.rules.nginx.capacity import raise_capacity
from tunediff.engine.rules.rule import Outcome, Thresholds, rule
from tunediff.engine.rules.sizing import with_headroom
from tunediff.engine.rules.wording import count, percent

# With its number, since ENFILE is "(23: Too many open files in system)".
_EMFILE = "(24: Too many open files)"
_SELECT_LIMIT = 1024


class Limits(Thresholds):
    exhausted: float = Field(0.99, description="Share of the soft limit at which calls fail.")
    near: float = Field(0.8, description="Share of the soft limit that is a risk.")
    smallest: float = Field(64, description="Lower limits are taken for deliberate sandboxes.")


@rule("fd-limit", reference="getrlimit(2)")
def check(host: Host, descriptors: Descriptors, limits: Limits) -> Iterator[Outcome]:
    for program in descriptors.programs:
        logged = program.service.logged(_EMFILE) if program.service else []
        usage = program.fullest
        near = usage and usage.fill >= limits.near and usage.limit.soft >= limits.smallest
        if logged or near:
            yield _finding(host, program, usage, logged, limits)
        elif program.service and not program.fully_measured:
            yield unmeasured(program.name)


def _finding(
    host: Host, program: Program, usage: Usage | None, logged: list[LogLine], limits: Limits
) -> Finding:
    seen_full = usage is not None and usage.fill >= limits.exhausted
    exhausted = seen_full or bool(logged)
    proof = [evidence.of_log('"Too many open files" in the error log', logged)] if logged else []
    title = f"{program.name} {'has run' if exhausted else 'is running'} out of file descriptors"
    fix = Fix(summary="Read `/proc/PID/limits` of the process that logged this, and raise it.")
    reason = "Requests are failing: at its limit a process can neither accept nor connect."
    by_load = True
    if usage:
        soft, hard = usage.limit.soft, usage.limit.hard
        threshold = f"{percent(limits.exhausted if seen_full else limits.near)} of the limit"
        title += f": its limit is {soft:.0f}"
        proof = [
            evidence.of_level("Open descriptors", usage.open, soft, threshold),
            *proof,
            Evidence(
                label=f"Limit of PID {usage.process.pid}",
                value=f"{count(soft)} soft, {count(hard)} hard".replace("inf", "unlimited"),
                sources=(usage.limit.source,),
            ),
        ]
        unclosed = _never_closed(host, usage)
        fix = _leak(unclosed) if unclosed else _fix(host, program, usage, exhausted)
        sockets = level(usage.process.metrics, "fds.sockets")
        by_load = not unclosed and (sockets is None or sockets.peak >= usage.open.peak / 4)
        if not exhausted:
            reason = f"Nothing fails yet, but it uses {percent(usage.fill)} of its descriptors."
    pid = usage.process.pid if usage else "PID"
    return Finding(
        priority=Priority.P0 if exhausted else Priority.P2,
        confirmed=seen_full or not logged or any(line.current for line in logged),
        title=title,
        subject=program.name,
        priority_reason=reason,
        evidence=tuple(proof),
        fix=fix,
        check_command=f"ls /proc/{pid}/fd | wc -l; grep 'open files' /proc/{pid}/limits",
        seen_under=host.need(Workloads).under(OPEN_CONNECTIONS) if by_load else None,
    )


def _never_closed(host: Host, usage: Usage) -> float:
    """Its accepted sockets in CLOSE-WAIT, where they are most of its descriptors."""
    namespace = host.observed.namespace(usage.process.netns)
    # Clients that gave up while still in the accept queue are in CLOSE-WAIT too.
    held = sum(
        ((endpoint.connections("CLOSE-WAIT") or 0) - endpoint.deepest) / len(endpoint.processes)
        for endpoint in (endpoints(host.observed, namespace) if namespace else ())
        if usage.process in endpoint.processes
    )
    return held if held >= usage.open.peak / 2 else 0


def _leak(unclosed: float) -> Fix:
    return Fix(
        summary=f"Fix the leak: about {count(unclosed)} of its descriptors are connections that "
        "their clients have closed (CLOSE-WAIT). A higher limit would only postpone this."
    )


def _fix(host: Host, program: Program, usage: Usage, exhausted: bool) -> Fix:
    process, limit = usage.process, usage.limit
    # A logged failure means that the limit was reached, whatever the samples caught.
    in_use = min(limit.soft if exhausted else usage.open.peak, highest_limit(host.observed))
    if program.service and program.service.kind == "nginx":
        nginx = host.need(NginxServers).named(program.name)
        if process in nginx.workers:
            return raise_capacity(nginx, in_use, exhausted=exhausted)

    target = with_headroom(in_use, f"{count(in_use)} in use", 4 if exhausted else 2)
    target = target.at_most(highest_limit(host.observed), "fs.nr_open")
    if target.value <= limit.soft:
        return Fix(summary="Its limit is already fs.nr_open. Look for a leak before raising that.")
    # One number would set both limits, and so lower a hard limit that is higher.
    hard = int(min(max(limit.hard, target.value), highest_limit(host.observed)))
    both = f"{target.value}:{hard}"
    may_use_select = program.service is None and limit.soft <= _SELECT_LIMIT < target.value
    if unit := own_unit(process):
        summary = f"Set LimitNOFILE={both} for {unit}, then restart it."
    elif process.container:
        summary = f"Recreate its container with `--ulimit nofile={both}`. {target.reason}"
    else:
        summary = (
            f"Start it after `ulimit -n {target.value}`, or for a login session set `nofile` in "
            f"/etc/security/limits.d. {target.reason}"
        )
    return Fix(
        summary=summary,
        intents=(SetUnitLimit(unit=unit, name="LimitNOFILE", value=both, reason=target.reason),)
        if unit
        else (),
        activation=Activation.RESTART,
        risk=Risk.MEDIUM if may_use_select else Risk.LOW,
        risk_note="A program that uses select() breaks on descriptors above 1023."
        if may_use_select
        else "If its descriptors only ever grow, it has a leak and will reach the new limit too.",
    )

"""nginx cannot get responses from an upstream.

A refused, reset or timed-out attempt becomes a 502 or a 504, unless another server answers in its
place. The fault is usually behind nginx, so the finding is placed under whichever finding about
the backend explains it, on this host or on another that is enrolled.

After `max_fails` failures, by default one, nginx drops a server for `fail_timeout`. When that has
left a group with no live server, a more tolerant `max_fails` is offered as an option.
"""

from collections.abc import Iterator

from pydantic import Field

from tunediff.engine.facts.backends import Backends
from tunediff.engine.facts.conversations import Address, is_local, reaches, written
from tunediff.engine.facts.host import Missing
from tunediff.engine.facts.listeners import Endpoint, endpoints
from tunediff.engine.facts.measures import activity
from tunediff.engine.facts.nginx import Nginx, NginxServers
from tunediff.engine.facts.upstream_errors import Failure, UpstreamErrors
from tunediff.engine.facts.upstreams import names_server
from tunediff.engine.facts.workloads import TRAFFIC, Workloads
from tunediff.engine.model.base import Activation, Priority
from tunediff.engine.model.findings import Finding, Fix
from tunediff.engine.model.fixes import SetNginxUpstream
from tunediff.engine.rules import evidence
from tunediff.engine.rules.rule import Outcome, Symptom, Thresholds, rule

_ADVICE = {
    Failure.NO_PORTS: "Reuse upstream connections, so that source ports last.",
    Failure.REFUSED: "Check that the backend runs and listens there, and why it restarted.",
    Failure.QUEUE_FULL: "Its workers are all busy (PHP-FPM: pm.max_children). Find what they wait "
    "for, or add some. For short bursts, raise its backlog and somaxconn.",
    Failure.UNREACHABLE: "Check the route and firewall to it, and its accept queue.",
    Failure.TIMED_OUT: "Find what the backend waits for. A longer time-out only hides it.",
    Failure.CLOSED: "Look in the backend's log for crashes and time-outs, and check that it keeps "
    "idle connections longer than nginx does.",
    Failure.NONE_LIVE: "Find why its servers failed, which the lines before these will say.",
}
# From the backend's own limits to the host's, which explain any slowness and so the least.
_ABOUT_A_PROGRAM = (
    *("oom-kills", "fd-leak", "fd-limit", "task-limit", "hikari-pool", "tomcat-threads-low"),
    *("tomcat-max-connections", "jvm-memory", "cpu-throttled", "logback-blocking"),
)
_ABOUT_A_LISTENER = ("listen-backlog-kernel", "listen-backlog-app", "listen-overflow")


class Limits(Thresholds):
    lines: float = Field(5, description="Failures logged for one upstream.")


@rule(
    "nginx-upstream-errors", reference="nginx: ngx_http_upstream_module, max_fails", seen_live=True
)
def check(
    servers: NginxServers, backends: Backends | None, workloads: Workloads, limits: Limits
) -> Iterator[Outcome]:
    for nginx in servers.all:
        if nginx.service.log is None:
            yield Missing(
                f"The error log of {nginx.name} was not read.",
                "Collect as root, or paste `tail -n 200 /var/log/nginx/error.log`.",
            )
        for name, errors, addresses in _by_upstream(nginx):
            if len(errors.lines) >= limits.lines:
                finding = _finding(nginx, name, errors, addresses, limits)
                under = workloads.under(TRAFFIC, nginx.service)
                causes = tuple(_causes(nginx, name, errors, addresses, backends))
                yield Symptom(
                    finding.model_copy(update={"seen_under": under}), causes, harmful_only=True
                )


def _by_upstream(nginx: Nginx) -> Iterator[tuple[str, UpstreamErrors, list[Address]]]:
    """A group's servers together, with the addresses that failed."""
    groups: dict[str, list[UpstreamErrors]] = {}
    for errors in nginx.errors:
        address = errors.address
        names = (
            n for n, p in nginx.upstreams.items() if address and names_server(p[0].servers, address)
        )
        groups.setdefault(next(names, errors.target), []).append(errors)
    for name, members in groups.items():
        failed = [errors.address for errors in members if errors.address]
        configured = nginx.upstreams[name][0].servers if name in nginx.upstreams else ()
        lines = tuple(line for errors in members for line in errors.lines)
        yield name, UpstreamErrors(name, lines), failed or list(configured)


def _finding(
    nginx: Nginx, name: str, errors: UpstreamErrors, addresses: list[Address], limits: Limits
) -> Finding:
    # Servers are marked down because of the other failures, so those say more.
    kind = next((k for k in errors.kinds if k is not Failure.NONE_LIVE), Failure.NONE_LIVE)
    requests = activity(nginx.service.metrics, "stub.requests")
    remote = [written(to) for to in addresses if not is_local(nginx.observed, to[0])]
    proof = (evidence.of_log(f"It {each.value}", errors.of(each)) for each in errors.kinds)
    elsewhere = remote and kind is not Failure.NO_PORTS
    advice = _ADVICE[kind] + (" Enrol its host to follow the fault there." if elsewhere else "")
    return Finding(
        priority=Priority.P0,
        confirmed=any(line.current for _, line in errors.lines),
        title=f"The upstream {name} of {nginx.name} {kind.value}",
        subject=f"{nginx.name} upstream {name}",
        priority_reason="Requests are failing: each gets a 502 or 504 unless a retry succeeds.",
        share=min(len(errors.lines) / requests.count, 1)
        if requests and requests.recent and requests.count
        else None,
        evidence=tuple(
            e.model_copy(update={"threshold": f"{limits.lines:g} in all"}) for e in proof
        ),
        fix=_fix(nginx, name, errors, advice),
        check_command="tail -n 1000 /var/log/nginx/error.log | grep -c 'upstream: '",
        port=nginx.port,
        waits_on=() if kind is Failure.NO_PORTS else tuple(remote),
    )


def _fix(nginx: Nginx, name: str, errors: UpstreamErrors, advice: str) -> Fix:
    block = nginx.upstreams[name][0].block if name in nginx.upstreams else None
    members = block.all("server") if block else []
    tuned = any(arg.startswith("max_fails=") for server in members for arg in server.args)
    if Failure.NONE_LIVE not in errors.kinds or len(members) < 2 or tuned:
        return Fix(summary=advice)
    return Fix(
        summary=f"{advice} As an option, allow 3 failures before a server is dropped.",
        intents=(
            SetNginxUpstream(
                service=nginx.name,
                upstream=name,
                name="max_fails",
                value="3",
                reason="By default one failure drops a server for 10 s, so a blip drops them all.",
                trade_off="A server that is really down gets more requests before it is dropped.",
            ),
        ),
        activation=Activation.RELOAD,
    )


def _causes(
    nginx: Nginx,
    name: str,
    errors: UpstreamErrors,
    addresses: list[Address],
    backends: Backends | None,
) -> Iterator[str]:
    if errors.kinds[0] is Failure.NO_PORTS:
        yield from ("ephemeral-ports:*", f"nginx-upstream-keepalive:{nginx.name} upstream {name}")
        return
    for address in addresses:
        backend = backends.at(nginx.namespace, address) if backends else None
        listener = _listener(nginx, address)
        if owner := backend.name if backend else listener.owner if listener else None:
            yield from (f"{rule_id}:{owner}" for rule_id in _ABOUT_A_PROGRAM)
        if listener:
            yield from (f"{rule_id}:{listener.subject}" for rule_id in _ABOUT_A_LISTENER)
        if backend is None and is_local(nginx.observed, address[0]):
            # Which database another kind of backend uses is not known, but it is beside this one.
            yield "db-connections:*"
    if errors.kinds == [Failure.CLOSED]:
        yield f"nginx-keepalive-mismatch:{nginx.name} upstream {name}"
    if Failure.UNREACHABLE in errors.kinds:
        yield "conntrack-full:*"


def _listener(nginx: Nginx, address: Address) -> Endpoint | None:
    found = (e for ns in nginx.observed.namespaces for e in endpoints(nginx.observed, ns))
    return next((e for e in found if reaches(nginx.namespace, address, e)), None)

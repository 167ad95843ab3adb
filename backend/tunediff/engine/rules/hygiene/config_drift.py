"""A config file and the running system disagree.

Either someone changed the live value and did not save it, or saved a value that was never applied.
The next boot or restart then changes the host's behaviour when nobody expects it. This rule
compares the kernel parameters that bear on performance, nginx's `worker_rlimit_nofile` and a
service's `LimitNOFILE`. Files that the distribution ships are not judged.

The finding says which value wins next. Only the operator knows which was meant, so it has no diff.
"""

import shlex
from collections.abc import Iterator, Sequence

from tunediff.engine.facts.config.setting import whole_number
from tunediff.engine.facts.config.systemd import ADMIN_DIRECTORY, UnitConfig
from tunediff.engine.facts.descriptors import highest_limit, open_files, own_unit, pid_of
from tunediff.engine.facts.host import Host, Missing
from tunediff.engine.facts.nginx import Nginx, NginxServers
from tunediff.engine.facts.tunables import Tunables
from tunediff.engine.formats.config.file import ConfigError
from tunediff.engine.formats.observed import HOST_ROOT, Observations, Reading, Service
from tunediff.engine.model.base import Priority
from tunediff.engine.model.findings import Evidence, Finding, Fix
from tunediff.engine.rules.hygiene.citing import grep_sysctl, place, written
from tunediff.engine.rules.rule import Outcome, rule

# The kernel rounds or respells these, so the live value never has to match.
_REWRITTEN = {
    "net.core.rps_sock_flow_entries",
    "net.ipv4.ip_local_reserved_ports",
    "net.netfilter.nf_conntrack_buckets",
}


@rule("config-drift", reference="sysctl.d(5)")
def check(host: Host, tunables: Tunables, servers: NginxServers | None) -> Iterator[Outcome]:
    observed, readings = host.observed, list(tunables.readings())
    for key, live in readings:
        yield from _of_sysctl(tunables, key, live)
    for nginx in servers.all if servers else ():
        yield from _of_workers(nginx)
    for service in observed.services:
        yield from _of_unit(observed, service)
    if not readings or (observed.pasted and not tunables.has_files):
        yield Missing(
            "The live kernel settings and their files were not both read.",
            "Run `sysctl -a` and `tail -n+1 /etc/sysctl.conf /etc/sysctl.d/*.conf`.",
        )


def _finding(
    subject: str, title: str, next_time: str, proof: Sequence[Evidence], fix: str, command: str
) -> Finding:
    return Finding(
        priority=Priority.P2,
        title=title,
        subject=subject,
        priority_reason=f"Nothing fails because of it, but {next_time}",
        evidence=tuple(proof),
        fix=Fix(summary=fix),
        check_command=command,
    )


def _same(live: str, saved: str) -> bool:
    """A list in a file may be shorter or longer than the kernel's, which takes what it needs."""
    pairs = list(zip(live.split(), saved.split(), strict=False))
    return all(a == b or whole_number(a) == whole_number(b) is not None for a, b in pairs)


def _of_sysctl(tunables: Tunables, key: str, live: Reading) -> Iterator[Finding]:
    line = tunables.saved(key)
    # Writing one of vm.dirty_ratio and vm.dirty_bytes zeroes the other.
    paired = key.startswith("vm.dirty_") and live.value == "0"
    if line is None or line.fault or paired or key in _REWRITTEN:
        return
    boot, reload = tunables.files.at_boot(key), tunables.files.on_reload(key)
    # A pasted sysctl.conf comes without the link through which systemd reads it.
    if tunables.networks.host.observed.pasted:
        boot = reload
    winner = next((s for s in (boot, reload) if s and not _same(live.value, s.value)), None)
    if winner is None or winner.source is None:
        return
    when = "the next boot" if winner is boot else "the next `sysctl --system`"
    apply = shlex.join(["sysctl", "-w", f"{key}={winner.value}"])
    yield _finding(
        key,
        f"{key} is {live.value}, but {place(winner.source)} says {winner.value}",
        f"{when} changes it to {winner.value}.",
        [written("Live", live.value, live.source), written("Saved", winner.value, winner.source)],
        f"To keep {live.value}, put it in that line. To take the file's value, run `{apply}`. If "
        "it comes back, a service such as tuned or kube-proxy sets it after boot.",
        grep_sysctl(key),
    )


def _of_workers(nginx: Nginx) -> Iterator[Finding]:
    name = "worker_rlimit_nofile"
    saved = nginx.setting("main", name)
    limits = [limit for worker in nginx.workers if (limit := open_files(worker))]
    # Old workers outlive a reload, and a lone process is the master.
    if not saved or not saved.number or not limits or nginx.master in nginx.workers:
        return
    if nginx.observed.pasted or any(limit.soft == saved.number for limit in limits):
        return
    live, master = limits[-1], open_files(nginx.master) if nginx.master else None
    next_time, fix = f"the next reload changes it to {saved.number}.", f"Reload {nginx.name}."
    if master and saved.number > master.hard:
        next_time = "the workers have fewer descriptors than the file promises."
        fix = (
            f"Reload {nginx.name}. If its log then says that setrlimit failed, raise the master's "
            f"hard limit of {master.hard:.0f}, or lower the directive to it."
        )
    yield _finding(
        f"{nginx.name} {name}",
        f"{name} is {saved.number}, but the workers of {nginx.name} have {live.soft:.0f}",
        next_time,
        [
            written("Live", f"{live.soft:.0f}", live.source),
            written("Saved", saved.value, saved.source),
        ],
        fix,
        f"grep 'open files' /proc/{nginx.workers[-1].pid}/limits",
    )


def _of_unit(observed: Observations, service: Service) -> Iterator[Outcome]:
    process = observed.main_process(service)
    unit, live = (own_unit(process), open_files(process)) if process else (None, None)
    # Databases set their own limits when they start.
    if not process or not unit or not live or service.kind not in ("nginx", "spring-boot"):
        return
    try:
        saved = UnitConfig(observed.files_in(HOST_ROOT), unit).get("LimitNOFILE")
    except ConfigError as error:
        yield Missing(f"{unit} could not be read: {error}.")
        return
    if not saved or not saved.source or not saved.source.path.startswith(ADMIN_DIRECTORY):
        return
    # A JVM raises its soft limit by itself, so the hard one is compared, unless soft is lower.
    soft, hard = (whole_number(saved.value.split(":")[end]) for end in (0, -1))
    if not soft or not hard or hard > highest_limit(observed):
        return
    if live.hard != hard or live.soft < soft:
        now = f"{live.soft:.0f}:{live.hard:.0f}"
        yield _finding(
            f"{unit} LimitNOFILE",
            f"LimitNOFILE is {saved.value}, but {service.name} runs with {now}",
            f"its next restart changes it to {saved.value}.",
            [written("Live", now, live.source), written("Saved", saved.value, saved.source)],
            f"Run `systemctl daemon-reload`, then restart {unit}. A reload does not change limits.",
            f"grep 'open files' /proc/{pid_of(process)}/limits",
        )

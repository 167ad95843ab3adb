"""A setting is written down and does nothing.

Each of these looks tuned and is not: a key that the kernel has removed; a sysctl line that a later
one overrides; a trailing comment that becomes part of a value; `nofile` in `limits.conf` for a
systemd service, which never reads it; an nginx upstream `keepalive` without the two directives that
it needs; and a Spring Boot key of another version, which is skipped in silence. Files that the
distribution ships are not judged.

The fix mends or removes the line. `limits.conf` stays as it is, since logins use it.
"""

import shlex
from collections.abc import Iterator

from tunediff.engine.facts.config.limits import LoginLimit
from tunediff.engine.facts.config.nginx_proxy import proxy_passes
from tunediff.engine.facts.config.setting import whole_number
from tunediff.engine.facts.config.spring import spring_config
from tunediff.engine.facts.descriptors import Descriptors, highest_limit, open_files
from tunediff.engine.facts.host import Host, Missing
from tunediff.engine.facts.launchers import meant_for, unit_of, units_with_files
from tunediff.engine.facts.nginx import Nginx, NginxServers
from tunediff.engine.facts.tunables import Tunables
from tunediff.engine.formats.config.file import ConfigError, printable
from tunediff.engine.formats.observed import Limit, Observations, Service
from tunediff.engine.model.base import Activation, Priority, Risk
from tunediff.engine.model.findings import Finding, Fix
from tunediff.engine.model.fixes import (
    Intent,
    PoolNginxUpstream,
    RemoveSpringProperty,
    SetSpringProperty,
    SetUnitLimit,
)
from tunediff.engine.rules.hygiene.citing import place, written
from tunediff.engine.rules.hygiene.dead_lines import MISLEADS, dead_lines
from tunediff.engine.rules.rule import Outcome, rule

_SYSTEMD_SOFT, _SYSTEMD_HARD = 1024, 524288
_OLD_THREAD_KEYS = (
    ("server.tomcat.max-threads", "server.tomcat.threads.max"),
    ("server.tomcat.min-spare-threads", "server.tomcat.threads.min-spare"),
)


@rule("ineffective-setting", reference="sysctl.d(5), systemd.exec(5)")
def check(host: Host, tunables: Tunables, servers: NginxServers | None) -> Iterator[Outcome]:
    observed = host.observed
    if not observed.files:
        raise Missing(
            "No config files were read.",
            "Collect as root, or supply the sysctl, nginx, systemd and Spring Boot files.",
        )
    yield from dead_lines(tunables)
    yield from _login_limits(host)
    for nginx in servers.all if servers else ():
        yield from _idle_keepalive(nginx)
    for service in observed.services:
        if service.kind == "spring-boot":
            yield from _ignored_keys(observed, service)


def _unit_limits(host: Host) -> dict[str, Limit | None]:
    """Each service's unit, with the highest limit among its processes where that is known."""
    observed, descriptors = host.observed, host.find(Descriptors)
    supplied = units_with_files(observed) if observed.pasted else []
    units: dict[str, Limit | None] = dict.fromkeys(supplied)
    for program in descriptors.programs if descriptors else ():
        process = program.processes[0] if program.processes else None
        unit = unit_of(observed, program.name, process)
        limits = filter(None, map(open_files, program.processes))
        highest = max(limits, key=lambda limit: limit.soft, default=None)
        if unit and _sets_its_own(host, program.service):
            units.pop(unit, None)
        elif unit and (observed.pasted or (program.service and highest)):
            units[unit] = highest
    return units


def _sets_its_own(host: Host, service: Service | None) -> bool:
    if service is None or service.kind != "nginx":
        return service is not None and service.kind != "spring-boot"
    nginx = host.need(NginxServers).named(service.name)
    return nginx.number("main", "worker_rlimit_nofile") is not None


def _login_limits(host: Host) -> Iterator[Outcome]:
    for unit, live in _unit_limits(host).items():
        try:
            entry = meant_for(host.observed, unit)
        except ConfigError as error:
            yield Missing(f"{unit} could not be read: {error}.")
            continue
        wanted = whole_number(entry.value) if entry else None
        if entry and wanted and wanted > (live.soft if live else _SYSTEMD_SOFT):
            yield _misses_unit(host.observed, unit, entry, wanted, live)


def _misses_unit(
    observed: Observations, unit: str, entry: LoginLimit, wanted: int, live: Limit | None
) -> Finding:
    highest = highest_limit(observed)
    soft = min(wanted, highest)
    value = f"{soft}:{int(min(max(live.hard if live else _SYSTEMD_HARD, soft), highest))}"
    reason = f"The limit that {place(entry.source)} asks for."
    return Finding(
        priority=Priority.P2,
        confirmed=live is not None,
        title=f"limits.conf raises nofile to {wanted}, but {unit} never reads it",
        subject=f"limits.conf for {unit}",
        priority_reason="Only logins get it, so the service has a lower limit than its "
        "operators believe.",
        evidence=(
            written("In the file", entry.value, entry.source),
            *([written("The service's limit", f"{live.soft:.0f}", live.source)] if live else []),
        ),
        fix=Fix(
            summary=f"Set LimitNOFILE for {unit}, then restart it. Leave limits.conf for logins.",
            intents=(SetUnitLimit(unit=unit, name="LimitNOFILE", value=value, reason=reason),),
            activation=Activation.RESTART,
            risk_note="A program that uses select() breaks on descriptors above 1023.",
        ),
        check_command=f"systemctl show -p LimitNOFILESoft -- {shlex.quote(unit)}",
    )


def _idle_keepalive(nginx: Nginx) -> Iterator[Outcome]:
    if isinstance(nginx.config, Missing):
        yield from [nginx.config] if nginx.service.config else []
        return
    reported = set()
    for proxy in proxy_passes(nginx.config):
        keepalive = proxy.block.last("keepalive") if proxy.block else None
        connections = whole_number(keepalive.args[0]) if keepalive and keepalive.args else None
        if not keepalive or not connections or proxy.pools or proxy.websocket:
            continue
        if proxy.upstream in reported:
            continue
        # An unseen http block may give the version. It cannot add to a level's own headers.
        if not proxy.is_fully_seen or (nginx.config.is_partial and proxy.connection != "close"):
            yield Missing(
                f"Not every file that {place(proxy.source)} takes its settings from was read.",
                "Supply `nginx -T`.",
            )
            continue
        reported.add(proxy.upstream)
        reason = "The pool keeps the size that it was given."
        intent = PoolNginxUpstream(
            service=nginx.name, upstream=proxy.upstream, connections=connections, reason=reason
        )
        yield Finding(
            priority=Priority.P2,
            title=f"keepalive in upstream {proxy.upstream} keeps no connection open",
            subject=f"{nginx.name} upstream {proxy.upstream}",
            priority_reason="Each request still pays for a new connection to the upstream.",
            evidence=(
                written("keepalive", str(connections), keepalive.source),
                written("Why it does nothing", " ".join(proxy.obstacles), proxy.source),
            ),
            fix=Fix(
                summary="Give it what it needs: HTTP/1.1, an empty Connection header, and a place "
                f"after any balancing method. Then reload {nginx.name}.",
                intents=(intent,),
                activation=Activation.RELOAD,
                risk_note="The upstream will hold idle connections, and must allow for them.",
            ),
            check_command="nginx -T | grep -nE 'keepalive|proxy_http_version|Connection'",
        )


def _ignored_keys(observed: Observations, service: Service) -> Iterator[Outcome]:
    config, version = spring_config(observed, service), service.versions.get("spring-boot")
    try:
        ignored = [(key, config.winner(key.current_name)) for key in config.ignored_keys()]
        doubtful = [
            (old, new, found)
            for old, new in (() if config.version else _OLD_THREAD_KEYS)
            if (found := config.written(old)) and not config.written(new)
        ]
    except ConfigError as error:
        yield Missing(f"The configuration of {service.name} could not be read: {error}.")
        return
    for old, new, found in doubtful:
        yield Finding(
            priority=Priority.P2,
            confirmed=False,
            title=f"Spring Boot 2.5 and later ignore {old}",
            subject=f"{service.name} {old}",
            priority_reason="On such a version the service runs with the default instead.",
            evidence=(written(old, printable(found.value), found.source),),
            fix=Fix(summary=f"Check the version. From 2.3, rename it to {new}."),
            check_command="unzip -p APP.jar META-INF/MANIFEST.MF | grep Spring-Boot-Version",
        )
    if config.version is None and service.config:
        yield Missing(
            f"The Spring Boot version of {service.name} is not known.",
            "Supply the start of its log, which has the banner.",
        )
    for key, replaced in ignored:
        reason = f"Spring Boot {version} calls it {key.instead}."
        intents: list[Intent] = [
            RemoveSpringProperty(service=service.name, key=key.key, reason=reason)
        ]
        fix = Fix(summary=f"Delete it. {key.instead} is set already.", intents=tuple(intents))
        if replaced is None:
            intents.append(
                SetSpringProperty(
                    service=service.name, key=key.current_name, value=key.value, reason=reason
                )
            )
            fix = Fix(
                summary=f"Rename it to {key.instead}, then restart {service.name}.",
                intents=tuple(intents),
                activation=Activation.RESTART,
                risk=Risk.MEDIUM,
                risk_note=f"The service has been running on the default, and {key.value} then "
                "takes effect. If that is not wanted, delete the line instead.",
            )
        yield Finding(
            priority=Priority.P2,
            title=f"Spring Boot {version} ignores {key.key}",
            subject=f"{service.name} {key.key}",
            priority_reason=MISLEADS,
            evidence=(written(key.key, key.value, key.source),),
            fix=fix,
            check_command=f"grep -n {key.key.rpartition('.')[2]} {shlex.quote(key.source.path)}",
        )

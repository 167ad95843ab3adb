"""Merges what findings ask for into one wish for each setting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import assert_never

from tunediff.engine.editors.ceilings import satisfies
from tunediff.engine.model.findings import Finding
from tunediff.engine.model.fixes import (
    Intent,
    PoolNginxUpstream,
    SetNginxBacklog,
    SetNginxDirective,
    SetSpringProperty,
    SetSysctl,
    SetUnitLimit,
)


@dataclass(frozen=True)
class Ask:
    """An intent, in the terms that all kinds share."""

    scope: tuple[str, ...]
    name: str
    value: str
    line: str
    """How a person would write it."""


@dataclass
class Wish:
    id: str
    intent: Intent
    findings: list[Finding]
    overruled: list[tuple[Finding, Intent]]
    """Findings that want another value, and rank lower."""


def ask_of(intent: Intent) -> Ask:
    match intent:
        case SetSysctl(key=key, value=value):
            return Ask((intent.namespace or "host",), key, value, f"{key} = {value}")
        case SetNginxDirective(name=name, value=value):
            line = f"{name} {value};"
            line = line if intent.context == "main" else f"{intent.context} {{\n    {line}\n}}"
            return Ask((intent.service, intent.context), name, value, line)
        case SetNginxBacklog(address=address, port=port, backlog=backlog):
            host = f"[{address}]" if ":" in address else address
            line = f"listen {host}:{port} backlog={backlog};"
            return Ask((intent.service, host, str(port)), "backlog", str(backlog), line)
        case PoolNginxUpstream(connections=size):
            line = (
                f"# last in the upstream block\nkeepalive {size};\n\n"
                "# where the location's other proxy_set_header lines are\n"
                'proxy_http_version 1.1;\nproxy_set_header Connection "";'
            )
            return Ask((intent.service, intent.upstream), "keepalive", str(size), line)
        case SetSpringProperty(key=key, value=value):
            return Ask((intent.service,), key, value, f"{key}={value}")
        case SetUnitLimit(name=name, value=value):
            return Ask((intent.unit,), name, value, f"[Service]\n{name}={value}")
        case _:
            assert_never(intent)


def gather_wishes(findings: Sequence[Finding]) -> list[Wish]:
    """A ceiling takes the highest value asked for, and anything else the first finding's."""
    wishes: dict[str, Wish] = {}
    for finding in findings:
        for intent in finding.fix.intents:
            ask = ask_of(intent)
            id = ":".join((intent.kind, *ask.scope, ask.name))
            wish = wishes.setdefault(id, Wish(id, intent, [], []))
            held = ask_of(wish.intent).value
            if satisfies(ask.name, held, ask.value):
                wish.intent = _with_restarts(wish.intent, intent)
            elif satisfies(ask.name, ask.value, held):
                wish.intent = _with_restarts(intent, wish.intent)
            else:
                wish.overruled.append((finding, intent))
                continue
            if finding not in wish.findings:
                wish.findings.append(finding)
    return list(wishes.values())


def _with_restarts(kept: Intent, other: Intent) -> Intent:
    if isinstance(kept, SetSysctl) and isinstance(other, SetSysctl):
        restart = tuple(dict.fromkeys(kept.restart + other.restart))
        return kept.model_copy(update={"restart": restart})
    return kept

"""Merges what findings ask for into one wish for each setting."""

from collections.abc import Sequence
from dataclasses import dataclass

from tunediff.engine.editors.asks import ask_of, edit_id
from tunediff.engine.editors.ceilings import satisfies
from tunediff.engine.model.findings import Finding
from tunediff.engine.model.fixes import Intent, SetSysctl


@dataclass
class Wish:
    id: str
    intent: Intent
    findings: list[Finding]
    overruled: list[tuple[Finding, Intent]]
    """Findings that want another value, and rank lower."""


def gather_wishes(findings: Sequence[Finding]) -> list[Wish]:
    """A ceiling takes the highest value asked for, and anything else the first finding's."""
    wishes: dict[str, Wish] = {}
    for finding in findings:
        for intent in finding.fix.intents:
            if intent.trade_off:
                continue
            ask, id = ask_of(intent), edit_id(intent)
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

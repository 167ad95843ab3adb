"""Merges what findings ask for, and what the user chose, into one wish for each setting."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tunediff.engine.editors.asks import ask_of, edit_id
from tunediff.engine.editors.ceilings import merged, satisfies
from tunediff.engine.editors.values import is_adjustable, with_value
from tunediff.engine.formats.config.file import printable
from tunediff.engine.formats.observed import Observations
from tunediff.engine.model.findings import Finding
from tunediff.engine.model.fixes import Intent, SetSysctl
from tunediff.engine.model.plan import Offer, PlanOptions


@dataclass
class Wish:
    id: str
    intent: Intent
    findings: list[Finding]
    overruled: list[tuple[Finding, Intent]] = field(default_factory=list)
    """Findings that want another value, and rank lower."""
    suggested: str | None = None
    chosen: bool = False
    """The user gave its value."""

    @property
    def trade_offs(self) -> set[tuple[str, str]]:
        """The edits of one finding that share a risk are one trade-off, taken whole."""
        risk = self.intent.trade_off
        return {(finding.key, risk) for finding in self.findings} if risk else set()


class Wishes:
    """A ceiling takes the highest value asked for, and anything else the first finding's."""

    def __init__(self, host: Observations, options: PlanOptions) -> None:
        self._host, self._options = host, options
        self._offers: dict[str, Offer] = {}
        self.ids: set[str] = set()
        """Of everything asked for so far, wanted or not."""

    @property
    def offers(self) -> tuple[Offer, ...]:
        return tuple(self._offers.values())

    def knows(self, intent: Intent) -> bool:
        return printable(edit_id(intent)) in self.ids

    def gather(self, asked: Sequence[tuple[Finding, Intent]]) -> list[Wish]:
        wishes: dict[str, Wish] = {}
        intents = [(finding, self._normalised(finding, intent)) for finding, intent in asked]
        accepted = {
            (finding.key, intent.trade_off)
            for finding, intent in intents
            if printable(edit_id(intent)) in self._options.accept_risks
        }
        for finding, intent in intents:
            id = printable(edit_id(intent))
            self.ids.add(id)
            declined = intent.trade_off and (finding.key, intent.trade_off) not in accepted
            if declined or id in self._options.drop:
                self._offer(id, finding, intent)
            else:
                _merge(wishes.setdefault(id, Wish(id, intent, [])), finding, intent)
        for wish in wishes.values():
            wish.suggested = ask_of(wish.intent).value if is_adjustable(wish.intent) else None
            if wish.id in self._options.values:
                wish.intent = with_value(wish.intent, self._options.values[wish.id])
                wish.chosen, wish.overruled = True, []
        # A removal comes last, so that a rename can put the new key beside the old one.
        return sorted(wishes.values(), key=lambda wish: wish.intent.kind.endswith("-remove"))

    def _normalised(self, finding: Finding, intent: Intent) -> Intent:
        if finding.fix.opt_in and not intent.trade_off:
            risk = finding.fix.risk_note or "This is a trade-off."
            intent = intent.model_copy(update={"trade_off": risk})
        if isinstance(intent, SetSysctl) and intent.namespace is not None:
            namespace = self._host.namespace(intent.namespace)
            if namespace and namespace.is_host:
                return intent.model_copy(update={"namespace": None})
        return intent

    def _offer(self, id: str, finding: Finding, intent: Intent) -> None:
        ask = ask_of(intent)
        offer = self._offers.get(id) or Offer(
            id=id,
            why="dropped" if id in self._options.drop else "trade-off",
            setting=printable(" ".join(part for part in (*ask.scope, ask.name) if part != "host")),
            new=printable(ask.value),
            reason=intent.reason,
            trade_off=intent.trade_off,
            findings=(),
        )
        findings = tuple(dict.fromkeys((*offer.findings, finding.key)))
        self._offers[id] = offer.model_copy(update={"findings": findings})


def _merge(wish: Wish, finding: Finding, intent: Intent) -> None:
    ask, held = ask_of(intent), ask_of(wish.intent).value
    both = merged(ask.name, held, ask.value)
    if satisfies(ask.name, held, ask.value):
        wish.intent = _with_restarts(wish.intent, intent)
    elif satisfies(ask.name, both, held):
        winner = intent if both == ask.value else intent.model_copy(update={"value": both})
        wish.intent = _with_restarts(winner, wish.intent)
    else:
        wish.overruled.append((finding, intent))
        return
    if finding not in wish.findings:
        wish.findings.append(finding)


def _with_restarts(kept: Intent, other: Intent) -> Intent:
    if isinstance(kept, SetSysctl) and isinstance(other, SetSysctl):
        restart = tuple(dict.fromkeys(kept.restart + other.restart))
        return kept.model_copy(update={"restart": restart})
    return kept

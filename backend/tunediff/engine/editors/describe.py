"""Finished edits as the plan's public types."""

from collections.abc import Sequence
from dataclasses import dataclass

from tunediff.engine.editors.appliable import is_appliable
from tunediff.engine.editors.asks import ask_of
from tunediff.engine.editors.diff import unified_diff
from tunediff.engine.editors.draft import Draft
from tunediff.engine.editors.outcome import Outcome
from tunediff.engine.editors.sysctl import TWINS
from tunediff.engine.editors.wishes import Wish
from tunediff.engine.formats.config.file import printable
from tunediff.engine.model import fixes
from tunediff.engine.model.base import Risk
from tunediff.engine.model.plan import Edit, Effect, FileChange


@dataclass(frozen=True)
class Granted:
    wish: Wish
    outcome: Outcome
    marks: slice
    """Which of the draft's marks are its splices."""


def file_change(start: Draft, draft: Draft, path: str, granted: Sequence[Granted]) -> FileChange:
    old, new = start.existing(path), draft.edited[path]
    edits, rules = [], []
    for one in granted:
        offsets = [offset for marked, offset in draft.marks[one.marks] if marked == path]
        if offsets:
            edits.append(describe(one, new.line_at(min(offsets))))
            rules += [finding.rule for finding in one.wish.findings]
    diff = unified_diff(old, new)
    return FileChange(
        path=path,
        diff=diff.text,
        rules=tuple(dict.fromkeys(rules)),
        edits=tuple(edits),
        base_fingerprint=old.fingerprint if old else None,
        needs_unidiff_zero=diff.needs_unidiff_zero,
        base_redacted_lines=tuple(sorted(old.redacted_lines)) if old else (),
        new_fingerprint=new.fingerprint,
        new_redacted_lines=tuple(sorted(new.redacted_lines)),
    )


def describe(one: Granted, line: int | None) -> Edit:
    wish, outcome = one.wish, one.outcome
    risks = [finding.fix.risk for finding in wish.findings]
    risks += [Risk.MEDIUM] if wish.intent.trade_off else []
    return Edit(
        id=wish.id,
        setting=printable(outcome.setting),
        old=outcome.old and printable(outcome.old),
        new=outcome.new and printable(outcome.new),
        reason=wish.intent.reason,
        risk=max(risks, key=list(Risk).index),
        activation=outcome.activation,
        findings=tuple(finding.key for finding in wish.findings),
        line=line,
        effect=_effect(one),
        suggested=wish.suggested,
        trade_off=wish.intent.trade_off,
    )


def _effect(one: Granted) -> Effect:
    intent, outcome = one.wish.intent, one.outcome
    paths = {path for path, _ in outcome.draft.marks[one.marks]}
    ask, service = ask_of(intent), getattr(intent, "service", None)
    scope = ":".join(ask.scope[1:] if service else ask.scope)
    is_live = not isinstance(intent, fixes.MendSysctl)
    return Effect(
        kind=intent.kind,
        key=printable(outcome.key or ask.name),
        service=service,
        scope=None if scope in ("", "host") else scope,
        expected=printable(outcome.new) if outcome.new and is_live else None,
        restore_key=TWINS.get(ask.name),
        services=outcome.services,
        units=outcome.units,
        export_only=not is_appliable(intent, outcome, paths),
    )

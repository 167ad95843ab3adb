"""Turns findings into one plan for a host."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tunediff.engine.editors.asks import ask_of
from tunediff.engine.editors.diff import unified_diff
from tunediff.engine.editors.draft import Draft, UnsafeEditError
from tunediff.engine.editors.nginx.backlog import set_backlog
from tunediff.engine.editors.nginx.directive import set_directive
from tunediff.engine.editors.nginx.keepalive import pool_upstream
from tunediff.engine.editors.outcome import Outcome
from tunediff.engine.editors.spring.property import set_property
from tunediff.engine.editors.steps import ordered_steps
from tunediff.engine.editors.sysctl import set_sysctl
from tunediff.engine.editors.systemd import set_unit_limit
from tunediff.engine.editors.wishes import Wish, gather_wishes
from tunediff.engine.formats.config.file import ConfigError, ConfigFile, Files, printable
from tunediff.engine.formats.observed import HOST_ROOT, Observations
from tunediff.engine.model import fixes
from tunediff.engine.model.base import Activation, Risk
from tunediff.engine.model.findings import Finding
from tunediff.engine.model.plan import Edit, FileChange, ManualStep, Plan

_COLLECTORS = {
    fixes.SetSysctl: "sysctl-files",
    fixes.SetNginxDirective: "nginx",
    fixes.SetNginxBacklog: "nginx",
    fixes.PoolNginxUpstream: "nginx",
    fixes.SetSpringProperty: "spring-boot",
    fixes.SetUnitLimit: "systemd-units",
}


@dataclass(frozen=True)
class _Granted:
    wish: Wish
    outcome: Outcome
    marks: slice
    """Which of the draft's marks are its splices."""


def make_plan(host: Observations, findings: Sequence[Finding]) -> Plan:
    """The default plan for findings in rank order. It leaves out opt-in trade-offs."""
    originals = host.files_in(HOST_ROOT)
    draft = Draft(originals)
    granted: list[_Granted] = []
    manual: list[ManualStep] = []
    for wish in gather_wishes([finding for finding in findings if not finding.fix.opt_in]):
        manual += _conflicts(wish)
        try:
            _require_on_host(host, wish.intent)
            outcome = _edit(draft, host, wish.intent)
        except (UnsafeEditError, ConfigError) as error:
            snippet = error.snippet if isinstance(error, UnsafeEditError) else None
            manual += _manual(wish.findings, str(error), snippet or ask_of(wish.intent).line)
            continue
        notes = outcome.notes + _capture_gaps(host, wish.intent)
        if outcome.draft is draft:
            notes += (f"The files already give {outcome.setting} {outcome.new}. Activate them.",)
        for note in notes:
            manual += _manual(wish.findings, note)
        granted.append(_Granted(wish, outcome, slice(len(draft.marks), len(outcome.draft.marks))))
        draft = outcome.draft

    granted = [_without_needless_restart(one, granted) for one in granted]
    changes = tuple(_change(originals, draft, path, granted) for path in draft.edited)
    checks = [finding.check_command for one in granted for finding in one.wish.findings]
    steps = ordered_steps(host, [one.outcome for one in granted], checks, bool(changes))
    return Plan(changes=changes, steps=steps, manual=tuple(dict.fromkeys(manual)))


def _edit(draft: Draft, host: Observations, intent: fixes.Intent) -> Outcome:
    match intent:
        case fixes.SetSysctl():
            return set_sysctl(draft, host, intent)
        case fixes.SetNginxDirective():
            return set_directive(draft, host, intent)
        case fixes.SetNginxBacklog():
            return set_backlog(draft, host, intent)
        case fixes.PoolNginxUpstream():
            return pool_upstream(draft, host, intent)
        case fixes.SetSpringProperty():
            return set_property(draft, host, intent)
        case fixes.SetUnitLimit():
            return set_unit_limit(draft, host, intent)
        case _:
            raise UnsafeEditError("Make this change by hand.")


def _capture_gaps(host: Observations, intent: fixes.Intent) -> tuple[str, ...]:
    return tuple(
        f"The {collector.name} collector missed something ({collector.reason}). "
        "If that is a config file, check that it does not override this change."
        for collector in host.collectors
        if collector.name == _COLLECTORS.get(type(intent))
        and collector.status not in ("ok", "absent")
    )


def _require_on_host(host: Observations, intent: fixes.Intent) -> None:
    """A container's paths mean nothing on the host, so its diff is advice and not a change."""
    if isinstance(intent, fixes.SetSysctl | fixes.SetUnitLimit):
        return
    service = host.service(intent.service)
    if service is None or service.root == HOST_ROOT:
        return
    files = host.files_in(service.root)
    edited = _edit(Draft(files), host, intent).draft.edited
    diff = "".join(unified_diff(_original(files, path), new).text for path, new in edited.items())
    raise UnsafeEditError(
        f"{service.name} runs in a container. Make this change in its image or in the file "
        "mounted into it, then recreate the container.",
        diff,
    )


def _without_needless_restart(one: _Granted, granted: Sequence[_Granted]) -> _Granted:
    """A reload calls listen() again where the backlog changed, and so picks up somaxconn."""
    intent = one.wish.intent
    if not isinstance(intent, fixes.SetSysctl) or intent.key != "net.core.somaxconn":
        return one
    relistening = [
        finding
        for other in granted
        if isinstance(other.wish.intent, fixes.SetNginxBacklog)
        and other.outcome.old != other.outcome.new
        for finding in other.wish.findings
    ]
    needed = {
        service
        for finding in one.wish.findings
        if finding not in relistening
        for wanted in finding.fix.intents
        if isinstance(wanted, fixes.SetSysctl) and wanted.key == intent.key
        for service in wanted.restart
    }
    services = tuple(service for service in intent.restart if service in needed)
    activation = one.outcome.activation if services or not intent.restart else Activation.RELOAD
    return replace(one, outcome=replace(one.outcome, services=services, activation=activation))


def _change(originals: Files, draft: Draft, path: str, granted: Sequence[_Granted]) -> FileChange:
    old, new = _original(originals, path), draft.edited[path]
    edits, rules = [], []
    for one in granted:
        offsets = [offset for marked, offset in draft.marks[one.marks] if marked == path]
        if offsets:
            edits.append(_describe(one, new.line_at(min(offsets))))
            rules += [finding.rule for finding in one.wish.findings]
    diff = unified_diff(old, new)
    return FileChange(
        path=path,
        diff=diff.text,
        rules=tuple(dict.fromkeys(rules)),
        edits=tuple(edits),
        base_fingerprint=old.fingerprint if old else None,
        needs_unidiff_zero=diff.needs_unidiff_zero,
    )


def _describe(one: _Granted, line: int) -> Edit:
    wish, outcome = one.wish, one.outcome
    return Edit(
        id=printable(wish.id),
        setting=printable(outcome.setting),
        old=outcome.old and printable(outcome.old),
        new=printable(outcome.new),
        reason=wish.intent.reason,
        risk=max((finding.fix.risk for finding in wish.findings), key=list(Risk).index),
        activation=outcome.activation,
        findings=tuple(finding.key for finding in wish.findings),
        line=line,
    )


def _original(files: Files, real_path: str) -> ConfigFile | None:
    return next((file for file in files.values() if file.real_path == real_path), None)


def _conflicts(wish: Wish) -> Iterator[ManualStep]:
    kept = ask_of(wish.intent)
    for finding, intent in wish.overruled:
        yield from _manual(
            [finding],
            f"This asks for {kept.name} {ask_of(intent).value}, but the plan has {kept.value} "
            f"for {wish.findings[0].rule}, which ranks higher.",
        )


def _manual(
    findings: Sequence[Finding], message: str, snippet: str | None = None
) -> Iterator[ManualStep]:
    for finding in findings:
        text = snippet and printable(snippet)
        yield ManualStep(finding=finding.key, message=printable(message), snippet=text)

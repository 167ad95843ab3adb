"""Follows findings from report to report: opened, seen again, resolved by proof, reopened."""

import heapq
from uuid import UUID, uuid5

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from tunediff.engine.model import findings as engine
from tunediff.engine.model.base import Priority
from tunediff.engine.model.report import Report
from tunediff.server.bundles.models import Bundle
from tunediff.server.findings import life
from tunediff.server.findings.models import COUNTED, Finding, FindingEventKind, FindingState
from tunediff.server.findings.mutes import apply_mutes_to
from tunediff.server.findings.proof import why_unproven
from tunediff.server.findings.schemas import FindingHistory, TrackedFinding
from tunediff.server.hosts.models import Host


def finding_id(host_id: UUID, key: str) -> UUID:
    return uuid5(host_id, key)


def as_engine_finding(finding: Finding) -> engine.Finding:
    return engine.Finding.model_validate(finding.detail)


def show(finding: Finding) -> TrackedFinding:
    history = dict(FindingHistory.model_validate(finding))
    return TrackedFinding.model_validate(finding.detail | history)


def track_findings(db: Session, host: Host, bundle: Bundle, report: Report) -> None:
    """Bring a locked host's findings up to date with its newest report."""
    fired: dict[UUID, engine.Finding] = {}
    for found in report.findings:
        fired.setdefault(finding_id(host.id, found.key), found)
    relevant = select(Finding).where(
        Finding.host_id == host.id,
        or_(Finding.state != FindingState.RESOLVED, Finding.id.in_(fired)),
    )
    known = {row.id: row for row in db.scalars(relevant.order_by(Finding.rank))}

    seen, raised = [], []
    for row_id, found in fired.items():
        row = known.get(row_id) or _first_sighting(row_id, bundle, found)
        if row_id in known and _knows_better(row, bundle):
            continue
        known.pop(row_id, None)
        seen.append(row)
        if kind := _note_sighting(db, row, bundle, found):
            raised.append((row, kind))

    for row in known.values():
        if not _knows_better(row, bundle):
            row.held_reason = why_unproven(as_engine_finding(row), report)
            if row.held_reason is None:
                _resolve(db, row, bundle)
    others = [row for row in known.values() if row.state != FindingState.RESOLVED]

    # Merging keeps the engine's order, which puts causes before their symptoms.
    ranked = list(heapq.merge(seen, others, key=lambda row: row.priority))
    for rank, row in enumerate(ranked):
        row.rank = rank
    apply_mutes_to(db, host, ranked)
    for row, kind in raised:
        if row.state in COUNTED:
            life.FINDING_RAISED.send(db, host, row, kind)


def withdraw_findings(db: Session, host: Host, bundle: Bundle, report: Report) -> None:
    """An older bundle was analysed again. What rested on it, and no longer fires, is gone."""
    fired = {finding_id(host.id, found.key) for found in report.findings}
    for row in life.unresolved(db, host):
        is_dropped = row.latest_bundle_id == bundle.id and row.id not in fired
        if is_dropped and why_unproven(as_engine_finding(row), report) is None:
            _resolve(db, row, bundle)
    life.recount(db, host)


def _knows_better(row: Finding, bundle: Bundle) -> bool:
    """Whether the finding rests on something newer or fuller than this bundle."""
    if row.state == FindingState.RESOLVED:
        # Someone resolved it after seeing this very evidence.
        return bool(row.state_by) and row.latest_bundle_id == bundle.id
    if bundle.is_import and not row.from_import:
        # A paste shows a part of the host, and may lack the files that a diff needs.
        return True
    return row.last_seen_at > bundle.observed_at


def _first_sighting(row_id: UUID, bundle: Bundle, found: engine.Finding) -> Finding:
    return Finding(
        id=row_id,
        organisation_id=bundle.organisation_id,
        host_id=bundle.host_id,
        rule=found.rule,
        subject=found.subject,
        first_seen_at=bundle.observed_at,
        first_bundle_id=bundle.id,
    )


def _note_sighting(
    db: Session, row: Finding, bundle: Bundle, found: engine.Finding
) -> FindingEventKind | None:
    kind = None
    if row not in db:
        kind = FindingEventKind.OPENED
    elif row.state == FindingState.RESOLVED:
        kind, row.reopened_at = FindingEventKind.REOPENED, bundle.observed_at
    elif found.priority == Priority.P0 != row.priority:
        kind = FindingEventKind.ESCALATED

    if kind and row.state not in (FindingState.SNOOZED, FindingState.MUTED):
        # An acknowledgement was of something milder, so it lapses.
        row.state = FindingState.SNOOZED if life.is_snoozed(row) else FindingState.OPEN
        row.state_by = row.state_note = None
    row.resolved_at = row.held_reason = None
    row.priority, row.title = found.priority, found.title
    row.fixable = bool(found.fix.intents) and not found.fix.opt_in
    row.detail, row.from_import = found.model_dump(mode="json"), bundle.is_import
    row.last_seen_at, row.latest_bundle_id = bundle.observed_at, bundle.id
    db.add(row)
    if kind:
        life.log(db, row, kind, bundle.observed_at)
    return kind


def _resolve(db: Session, row: Finding, bundle: Bundle) -> None:
    row.resolved_at, row.held_reason = bundle.observed_at, None
    if row.latest_bundle_id == bundle.id:
        note = "Its evidence was analysed again, and no longer shows it."
        life.move(db, row, FindingState.RESOLVED, note=note)
    else:
        life.move(db, row, FindingState.RESOLVED, at=bundle.observed_at)

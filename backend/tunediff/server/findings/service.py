"""A finding's life: opened, seen again, resolved by proof, reopened."""

import heapq
from collections import Counter
from uuid import UUID, uuid5

from sqlalchemy import or_, select
from sqlalchemy.orm import Session

from tunediff.engine.model import findings as engine
from tunediff.engine.model.base import Priority
from tunediff.engine.model.report import CheckStatus, Report
from tunediff.server.bundles.models import Bundle
from tunediff.server.findings.models import Finding, FindingState
from tunediff.server.findings.schemas import FindingHistory, TrackedFinding
from tunediff.server.hosts.models import Host
from tunediff.server.hosts.schemas import TopFinding

# A capture clears a fault that needs load only if it was at least this busy, in proportion.
COMPARABLE_LOAD = 0.5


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
        Finding.host_id == host.id, or_(Finding.state == FindingState.OPEN, Finding.id.in_(fired))
    )
    known = {row.id: row for row in db.scalars(relevant.order_by(Finding.rank))}

    seen = []
    for row_id, found in fired.items():
        row = known.pop(row_id, None) or _first_sighting(row_id, bundle, found)
        _note_sighting(row, bundle, found)
        db.add(row)
        seen.append(row)

    for row in known.values():
        row.held_reason = _why_unproven(as_engine_finding(row), report)
        if row.held_reason is None:
            row.state, row.resolved_at = FindingState.RESOLVED, bundle.observed_at
    held = [row for row in known.values() if row.held_reason]

    # Merging keeps the engine's order, which puts causes before their symptoms.
    _summarise(host, list(heapq.merge(seen, held, key=lambda row: row.priority)))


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


def _note_sighting(row: Finding, bundle: Bundle, found: engine.Finding) -> None:
    if row.state == FindingState.RESOLVED:
        row.reopened_at = bundle.observed_at
    row.state, row.resolved_at, row.held_reason = FindingState.OPEN, None, None
    row.priority, row.title = found.priority, found.title
    row.detail = found.model_dump(mode="json")
    row.last_seen_at, row.latest_bundle_id = bundle.observed_at, bundle.id


def _why_unproven(finding: engine.Finding, report: Report) -> str | None:
    """Why a report that lacks a finding does not show it to be gone; None if it does."""
    check = next((check for check in report.checks if check.rule == finding.rule), None)
    if check is None:
        return "Its rule did not run on the latest capture."
    if check.status not in (CheckStatus.PASSED, CheckStatus.FIRED):
        ending = "was skipped" if check.status == CheckStatus.SKIPPED else "failed"
        return f"Its rule {ending} on the latest capture: {check.reason}"
    if check.status == CheckStatus.FIRED and check.reason:
        return f"Its rule could not judge everything in the latest capture: {check.reason}"
    if finding.seen_under is None:
        return None
    name, then = finding.seen_under.name, finding.seen_under.value
    load = report.workloads.get(name)
    if load is None:
        return f"It shows only under load, and the latest capture did not measure {name}."
    if then > 0 and load < then * COMPARABLE_LOAD:
        return (
            f"The latest capture was too quiet to clear it: {name} ran at {int(100 * load / then)}%"
            f" of the level when it was last seen, and it takes {COMPARABLE_LOAD:.0%}."
        )
    return None


def _summarise(host: Host, ranked: list[Finding]) -> None:
    for rank, row in enumerate(ranked):
        row.rank = rank
    counts = Counter(row.priority for row in ranked)
    host.p0, host.p1, host.p2 = (counts[priority] for priority in Priority)
    # Any P0 outranks every number of P1s, and so on.
    p0, p1, p2 = (min(counts[priority], 999) for priority in Priority)
    host.urgency_rank = -(p0 * 1_000_000 + p1 * 1_000 + p2)
    top = TopFinding.model_validate(ranked[0]) if ranked else None
    host.top_finding = top.model_dump(mode="json") if top else None

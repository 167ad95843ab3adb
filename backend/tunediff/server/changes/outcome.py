"""What becomes of an approved change: applied, verified or rolled back."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.engine.compare.results import Verdict
from tunediff.engine.model.plan import Plan
from tunediff.server.audit.service import SYSTEM, Actor
from tunediff.server.changes import content, history
from tunediff.server.changes.models import Change, ChangeHost
from tunediff.server.changes.plans import stored_plans
from tunediff.server.changes.workflow import IN_PLACE, ChangeAction, ChangeHostState, ChangeState
from tunediff.server.findings.models import Finding, FindingState
from tunediff.server.findings.service import finding_id
from tunediff.server.hosts.models import Host
from tunediff.server.platform.database import lock
from tunediff.server.platform.models import now

LOSSES = (Verdict.REGRESSED, Verdict.MIXED)


def mark_applied(
    db: Session,
    change: Change,
    hosts: list[ChangeHost],
    actor: Actor,
    comment: str = "",
    at: datetime | None = None,
) -> None:
    """The caller holds the change's lock. It is applied once no host in service is left."""
    for host in hosts:
        host.state, host.applied_at, host.stale_paths = ChangeHostState.APPLIED, at or now(), []
        host.rolled_back_at = host.confirmed_at = host.standing = None
        host.in_doubt = False
    if not _in_service(db, change, ChangeHostState.PENDING):
        change.state = ChangeState.APPLIED
    elif change.state == ChangeState.ROLLED_BACK:
        change.state = ChangeState.APPROVED
    history.log(db, change, actor, ChangeAction.MARK_APPLIED, _naming(change, hosts, comment))
    settle(db, change)


def mark_rolled_back(
    db: Session, change: Change, hosts: list[ChangeHost], actor: Actor, comment: str = ""
) -> None:
    """The caller holds the change's lock. It is rolled back once no host has it."""
    for host in hosts:
        host.state, host.rolled_back_at = ChangeHostState.ROLLED_BACK, now()
    if not change.hosts_in(ChangeHostState.APPLIED):
        change.state = ChangeState.ROLLED_BACK
    history.log(db, change, actor, ChangeAction.MARK_ROLLED_BACK, _naming(change, hosts, comment))


def record_verdict(db: Session, change: Change, verdict: str | None) -> None:
    """Call it whenever the change's load tests change. Nothing is ever rolled back from here."""
    lock(db, change)
    new = Verdict(verdict) if verdict else None
    if new != change.verdict:
        rested_on_it = (change.state, change.verdict) == (ChangeState.VERIFIED, Verdict.IMPROVED)
        change.verdict = new
        if rested_on_it and not _proof(db, change):
            change.state = ChangeState.APPLIED
        if new:
            history.log(db, change, SYSTEM, ChangeAction.JUDGE, new)
        settle(db, change)


def settle(db: Session, change: Change) -> None:
    """Verified means a measured gain, or cleared findings and no measured loss."""
    begun = change.state == ChangeState.APPROVED and change.hosts_in(ChangeHostState.APPLIED)
    if begun and not _in_service(db, change, ChangeHostState.PENDING):
        change.state = ChangeState.APPLIED
        history.log(db, change, SYSTEM, ChangeAction.MARK_APPLIED, "The other hosts are retired.")
    if change.state not in IN_PLACE:
        return
    if change.verdict in LOSSES:
        change.state = ChangeState.APPLIED
    elif change.state == ChangeState.APPLIED and (proof := _proof(db, change)):
        change.state = ChangeState.VERIFIED
        history.log(db, change, SYSTEM, ChangeAction.VERIFY, proof)


def _proof(db: Session, change: Change) -> str | None:
    # An agent may yet revert it.
    hosts = _in_service(db, change, ChangeHostState.APPLIED)
    if any(host.in_flight for host in change.hosts) or any(host.in_doubt for host in hosts):
        return None
    if change.verdict == Verdict.IMPROVED:
        return "Its load tests improved."
    # A finding that went away while the change was not in effect says nothing about the change.
    if not hosts or not all(host.confirmed_at for host in hosts):
        return None
    stored = stored_plans(db, change)
    ids = {
        finding_id(host.host_id, key)
        for host in hosts
        for edit in content.edits_of([Plan.model_validate(stored[host.host_id].plan)])
        for key in edit.findings
    }
    unresolved = select(Finding.id).where(
        Finding.id.in_(ids), Finding.state != FindingState.RESOLVED
    )
    return None if db.scalar(unresolved.limit(1)) else "It is in effect, and its findings cleared."


def _in_service(db: Session, change: Change, state: ChangeHostState) -> list[ChangeHost]:
    """A retired host will never be changed or captured again, so nothing waits for it."""
    hosts = change.hosts_in(state)
    theirs = select(Host.id).where(Host.id.in_([host.host_id for host in hosts]))
    retired = set(db.scalars(theirs.where(Host.retired_at.is_not(None))))
    return [host for host in hosts if host.host_id not in retired]


def _naming(change: Change, hosts: list[ChangeHost], comment: str) -> str:
    if len(hosts) == sum(host.has_diffs for host in change.hosts):
        return comment
    return f"On {', '.join(host.name for host in hosts)}. {comment}".strip()

"""Compares a host's new capture with its changes: is a diff stale, is a change in effect?"""

from datetime import datetime
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.engine.model.plan import Plan
from tunediff.engine.model.standing import Standing
from tunediff.engine.standing import standing_in_bundle
from tunediff.server.audit.service import SYSTEM
from tunediff.server.bundles.models import Bundle
from tunediff.server.bundles.service import read_content
from tunediff.server.changes import history, outcome, policy
from tunediff.server.changes.models import Change, ChangeHost
from tunediff.server.changes.plans import stored_plans
from tunediff.server.changes.workflow import (
    OPEN,
    ChangeAction,
    ChangeHostState,
    ChangeState,
)
from tunediff.server.hosts.models import Host
from tunediff.server.jobs.isolation import run_isolated
from tunediff.server.platform.database import lock
from tunediff.server.platform.models import now


def watch(db: Session, change: Change, host_id: UUID) -> None:
    host, stored = db.get_one(Host, host_id), stored_plans(db, change)[host_id]
    bundle_id = host.latest_bundle_id
    if bundle_id is None:
        return
    plan = Plan.model_validate(stored.plan)
    standing = run_isolated(standing_in_bundle, read_content(db, bundle_id), plan)

    lock(db, change)
    db.refresh(host)
    if (change.revision, host.latest_bundle_id) != (stored.revision, bundle_id):
        # Whatever replaced either one has queued its own comparison.
        return
    if _caught_agent_at_work(db, db.get_one(Bundle, bundle_id)):
        return
    entry = next(entry for entry in change.hosts if entry.host_id == host_id)
    if entry.state == ChangeHostState.PENDING and change.state in OPEN:
        _watch_pending(db, change, entry, standing, host.observed_at or now())
    entry.standing = standing.model_dump(mode="json")
    if entry.state == ChangeHostState.APPLIED and standing.in_effect and not entry.confirmed_at:
        entry.confirmed_at = now()
        history.log(db, change, SYSTEM, ChangeAction.CONFIRM, f"On {entry.name}.")
    elif standing.contradicted:
        entry.confirmed_at = None
    outcome.settle(db, change)


def _caught_agent_at_work(db: Session, bundle: Bundle) -> bool:
    """Its files may be half of any change, or a state that the agent has since undone."""
    began = min(bundle.started_at, bundle.observed_at)
    at_work = select(ChangeHost.id).where(
        ChangeHost.host_id == bundle.host_id, ChangeHost.in_flight | (ChangeHost.touched_at > began)
    )
    return db.scalar(at_work.limit(1)) is not None


def _watch_pending(
    db: Session, change: Change, host: ChangeHost, standing: Standing, captured_at: datetime
) -> None:
    policy.reassess(db, change)
    approved = change.state == ChangeState.APPROVED
    if approved and standing.in_effect:
        # A bundle can arrive long after its capture, and load tests may have run in between.
        at = min(max(captured_at, change.created_at), now())
        outcome.mark_applied(db, change, [host], SYSTEM, "A capture shows it in effect.", at)
        return
    # An approved file that is in place, but not yet activated, is someone halfway through.
    changed = ("other",) if approved else ("other", "after")
    paths = [file.path for file in standing.files if file.state in changed]
    unseen = {file.path for file in standing.files if file.state == "unknown"}
    paths += [path for path in host.stale_paths if path in unseen]
    newly_stale = bool(paths) and not host.stale_paths
    host.stale_paths = paths
    if newly_stale:
        note = f"On {host.name}: {', '.join(paths)}"
        history.log(db, change, SYSTEM, ChangeAction.MARK_STALE, note)

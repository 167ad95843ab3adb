"""How many approvals a change needs, by its hosts' tags and its risk."""

from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.engine.model.base import Risk
from tunediff.server.changes.history import standing_approvals
from tunediff.server.changes.models import ApprovalRule, Change
from tunediff.server.changes.workflow import SUBMITTED, ChangeState
from tunediff.server.hosts.tags import tags_of
from tunediff.server.platform.database import lock

_RISKS = list(Risk)


def approvals_needed(db: Session, change: Change) -> int:
    """The strictest rule that fits decides, and no change needs fewer than one."""
    tags = tags_of(db, [host.host_id for host in change.hosts])
    rules = db.scalars(select(ApprovalRule).filter_by(organisation_id=change.organisation_id))
    return max(
        (
            rule.approvals
            for rule in rules
            if (rule.tag is None or rule.tag in tags)
            and _RISKS.index(change.risk) >= _RISKS.index(rule.min_risk)
        ),
        default=1,
    )


def reassess(db: Session, change: Change) -> None:
    """A submitted change is approved for exactly as long as it has the approvals that it needs."""
    if change.state in SUBMITTED:
        enough = len(standing_approvals(change)) >= approvals_needed(db, change)
        change.state = ChangeState.APPROVED if enough else ChangeState.IN_REVIEW


def reassess_all(db: Session, organisation_id: UUID, host_id: UUID | None = None) -> None:
    """After the policy, or one host's tags, changed."""
    db.flush()
    submitted = select(Change).filter_by(organisation_id=organisation_id)
    submitted = submitted.where(Change.state.in_(SUBMITTED)).order_by(Change.number)
    if host_id:
        submitted = submitted.where(Change.hosts.any(host_id=host_id))
    for change in db.scalars(submitted).all():
        lock(db, change)
        reassess(db, change)

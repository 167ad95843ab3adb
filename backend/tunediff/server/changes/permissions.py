"""Who may do what to a change, and when."""

from sqlalchemy import ColumnElement, and_, exists, func, not_, or_, select
from sqlalchemy.orm import Session, aliased

from tunediff.server.accounts.auth import Principal
from tunediff.server.accounts.models import Membership, Role
from tunediff.server.changes import policy
from tunediff.server.changes.history import authors, standing_approvals
from tunediff.server.changes.models import Change, ChangeEvent
from tunediff.server.changes.workflow import (
    AVAILABILITY,
    OPEN,
    ChangeAction,
    ChangeHostState,
    ChangeState,
)
from tunediff.server.platform.database import lock
from tunediff.server.platform.errors import ConflictError, ForbiddenError

_VERDICTS = (ChangeAction.APPROVE, ChangeAction.REQUEST_CHANGES)
_REVIEW = (ChangeAction.REQUEST_REVIEW, *_VERDICTS)
_REWRITES = (ChangeAction.REVISE, ChangeAction.REGENERATE)


def claim(
    db: Session, change: Change, caller: Principal, action: ChangeAction, seen_hash: str | None
) -> None:
    """Lock the change for an action, or refuse it.

    Of two people who act at once, the second is judged against what the first did.
    """
    lock(db, change)
    policy.reassess(db, change)
    if not is_available(change, action):
        why = f"{AVAILABILITY[action].done}: {_where(change, action)}"
        raise ConflictError(f"Change #{change.number} cannot be {why}.", code="wrong-state")
    if reason := _not_allowed(db, change, caller, action):
        raise ForbiddenError(reason)
    if seen_hash is not None and seen_hash != change.content_hash:
        raise ConflictError(
            "The diffs are not the ones that you read. Read the change again.",
            code="content-changed",
        )
    if reason := _not_ready(change, caller, action):
        raise ConflictError(reason, code="not-ready")


def is_available(change: Change, action: ChangeAction) -> bool:
    if change.state not in AVAILABILITY[action].states:
        return False
    # Sending it back stays open, as a reviewer's brake.
    if change.rolling_out and action not in _REVIEW:
        return False
    on_some_host = bool(change.hosts_in(ChangeHostState.APPLIED))
    if action in _REWRITES:
        return not on_some_host
    return on_some_host or action != ChangeAction.MARK_ROLLED_BACK


def refusal(db: Session, change: Change, caller: Principal, action: ChangeAction) -> str | None:
    """Why this caller may not do what the change's state allows."""
    return _not_allowed(db, change, caller, action) or _not_ready(change, caller, action)


def waits_for(caller: Principal) -> ColumnElement[bool]:
    """Changes that need this person's review, and their own that were sent back."""
    me = caller.user_id
    sent_back = and_(Change.state == ChangeState.CHANGES_REQUESTED, Change.author_id == me)
    if me is None or not caller.role.includes(Role.APPROVER):
        return and_(sent_back, Change.author_id.is_not(None))
    later = aliased(ChangeEvent)
    withdrawn = exists().where(
        later.change_id == ChangeEvent.change_id,
        later.position > ChangeEvent.position,
        (later.action == ChangeAction.REQUEST_CHANGES)
        | ((later.action == ChangeAction.WITHDRAW_APPROVAL) & (later.actor_id == me)),
    )
    approved = and_(
        ChangeEvent.action == ChangeAction.APPROVE,
        ChangeEvent.content_hash == Change.content_hash,
        not_(withdrawn),
    )
    wrote = ChangeEvent.action.in_([ChangeAction.CREATE, ChangeAction.REVISE])
    to_review = and_(
        Change.state == ChangeState.IN_REVIEW,
        not_(Change.events.any(and_(ChangeEvent.actor_id == me, or_(approved, wrote)))),
        or_(not_(Change.reviewers.any()), Change.reviewers.any(user_id=me)),
    )
    return or_(sent_back, to_review)


def _where(change: Change, action: ChangeAction) -> str:
    if change.rolling_out and change.state in AVAILABILITY[action].states:
        return "a rollout is under way. Cancel it, or wait for its end"
    applied = change.hosts_in(ChangeHostState.APPLIED)
    if applied and change.state in OPEN:
        return f"it is already applied on {applied[0].name}"
    return f"its state is {change.state}"


def _not_allowed(
    db: Session, change: Change, caller: Principal, action: ChangeAction
) -> str | None:
    needed = Role.APPROVER if action in _VERDICTS else Role.ENGINEER
    if not caller.role.includes(needed):
        return f"This needs the {needed} role, and yours is {caller.role}."
    if action != ChangeAction.APPROVE:
        return None
    if caller.user_id is None:
        return "An approval must come from a person, and this API token belongs to nobody."
    if caller.user_id in authors(change) and _member_count(db, change) > 1:
        did = "created" if caller.user_id == change.author_id else "revised"
        return f"You {did} this change, so someone else must approve it."
    return None


def _not_ready(change: Change, caller: Principal, action: ChangeAction) -> str | None:
    if action not in (ChangeAction.REQUEST_REVIEW, ChangeAction.APPROVE):
        return None
    if not any(host.has_diffs for host in change.hosts):
        return "This change has no diffs. Include an edit first."
    if change.stale and change.hosts_in(ChangeHostState.APPLIED):
        return "A file has changed on a host that is left. Close this, and make a change for those."
    if change.stale:
        return "A file has changed on the host since these diffs were made. Regenerate them first."
    approvers = {approval.actor_id for approval in standing_approvals(change)}
    if action == ChangeAction.APPROVE and caller.user_id in approvers:
        return "You have already approved these diffs."
    return None


def _member_count(db: Session, change: Change) -> int:
    members = select(func.count()).where(Membership.organisation_id == change.organisation_id)
    return db.scalars(members).one()

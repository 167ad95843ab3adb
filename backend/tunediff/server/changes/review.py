"""Who may move a change on, and the record of it."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from tunediff.server.accounts.auth import Principal
from tunediff.server.accounts.models import Membership, Role
from tunediff.server.changes.models import Change, ChangeEvent
from tunediff.server.changes.workflow import (
    TRANSITIONS,
    ChangeAction,
    ChangeHostState,
    ChangeState,
)
from tunediff.server.platform.database import lock
from tunediff.server.platform.errors import ConflictError, ForbiddenError, InvalidError
from tunediff.server.platform.models import now

_VERDICTS = (ChangeAction.APPROVE, ChangeAction.REQUEST_CHANGES)


def act(
    db: Session,
    change: Change,
    caller: Principal,
    action: ChangeAction,
    *,
    comment: str,
    seen_hash: str | None,
) -> None:
    """Of two people who act at once, the second is judged against what the first did."""
    lock(db, change)
    transition = TRANSITIONS[action]
    if change.state not in transition.sources:
        raise ConflictError(
            f"Change #{change.number} cannot be {transition.done}: its state is {change.state}.",
            code="wrong-state",
        )
    if reason := refusal(db, change, caller, action):
        raise ForbiddenError(reason)
    if seen_hash is not None and seen_hash != change.content_hash:
        raise ConflictError(
            "The diffs are not the ones that you read. Read the change again.",
            code="content-changed",
        )
    if action == ChangeAction.REQUEST_CHANGES and not comment:
        raise InvalidError("Say in a comment what should change.")
    change.state = transition.target
    record(change, caller, action, comment)
    if change.state == ChangeState.APPLIED:
        for host in change.hosts:
            host.state, host.applied_at = ChangeHostState.APPLIED, change.updated_at
    db.flush()


def refusal(db: Session, change: Change, caller: Principal, action: ChangeAction) -> str | None:
    """Why this caller may not do what the change's state allows."""
    needed = Role.APPROVER if action in _VERDICTS else Role.ENGINEER
    if not caller.role.includes(needed):
        return f"This needs the {needed} role, and yours is {caller.role}."
    if action != ChangeAction.APPROVE:
        return None
    if caller.user_id is None:
        return "An approval must come from a person, and this API token belongs to nobody."
    if caller.user_id == change.author_id and _member_count(db, change) > 1:
        return "You created this change, so someone else must approve it."
    return None


def record(change: Change, caller: Principal, action: ChangeAction, comment: str = "") -> None:
    change.updated_at = now()
    change.events.append(
        ChangeEvent(
            organisation_id=change.organisation_id,
            created_at=change.updated_at,
            position=len(change.events) + 1,
            action=action,
            actor_id=caller.user_id,
            actor=caller.name,
            comment=comment,
            revision=change.revision,
            content_hash=change.content_hash,
            self_approved=action == ChangeAction.APPROVE and caller.user_id == change.author_id,
        )
    )


def standing_approvals(change: Change) -> list[ChangeEvent]:
    approvals: list[ChangeEvent] = []
    for event in change.events:
        if event.action == ChangeAction.REQUEST_CHANGES:
            approvals = []
        elif event.action == ChangeAction.APPROVE and event.content_hash == change.content_hash:
            approvals.append(event)
    return approvals


def _member_count(db: Session, change: Change) -> int:
    members = select(func.count()).where(Membership.organisation_id == change.organisation_id)
    return db.scalars(members).one()

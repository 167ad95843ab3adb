"""What people do to a change: edit it, review it, and say what became of it."""

from collections.abc import Collection
from dataclasses import replace
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.server.accounts.auth import Principal
from tunediff.server.accounts.models import Membership, Role, User
from tunediff.server.audit.service import SYSTEM
from tunediff.server.changes import history, outcome, policy
from tunediff.server.changes.models import Change, ChangeHost, ChangeReviewer
from tunediff.server.changes.permissions import claim
from tunediff.server.changes.schemas import ChangeEdit
from tunediff.server.changes.workflow import OPEN, ChangeAction, ChangeHostState, ChangeState
from tunediff.server.platform.database import lock
from tunediff.server.platform.errors import ConflictError, InvalidError
from tunediff.server.platform.models import now
from tunediff.server.platform.signals import Signal

WITHDRAW = "changes.withdraw-approvals"

REVIEWERS_ADDED = Signal[[Session, Change, list[ChangeReviewer]]]()

_LEADS_TO = {
    ChangeAction.REQUEST_REVIEW: ChangeState.IN_REVIEW,
    ChangeAction.APPROVE: ChangeState.IN_REVIEW,
    ChangeAction.REQUEST_CHANGES: ChangeState.CHANGES_REQUESTED,
    ChangeAction.CLOSE: ChangeState.CLOSED,
}


def act(
    db: Session,
    change: Change,
    caller: Principal,
    action: ChangeAction,
    *,
    comment: str = "",
    seen_hash: str | None = None,
    host_ids: Collection[UUID] | None = None,
) -> None:
    claim(db, change, caller, action, seen_hash)
    if action == ChangeAction.MARK_APPLIED:
        hosts = _chosen(change, ChangeHostState.PENDING, host_ids)
        outcome.mark_applied(db, change, hosts, caller.actor, comment)
    elif action == ChangeAction.MARK_ROLLED_BACK:
        hosts = _chosen(change, ChangeHostState.APPLIED, host_ids)
        outcome.mark_rolled_back(db, change, hosts, caller.actor, comment)
    elif action == ChangeAction.REQUEST_CHANGES and not comment:
        raise InvalidError("Say in a comment what should change.")
    else:
        change.state = _LEADS_TO[action]
        policy.log_and_reassess(db, change, caller.actor, action, comment)


def withdraw_approvals(db: Session, organisation_id: UUID, user: User) -> None:
    """From open changes only: the others keep the record of who approved them."""
    approved = select(Change).where(
        Change.organisation_id == organisation_id,
        Change.state.in_(OPEN),
        Change.events.any(action=ChangeAction.APPROVE, actor_id=user.id),
    )
    actor, why = replace(SYSTEM, id=user.id), f"{user.name} can no longer approve changes."
    for change in db.scalars(approved.order_by(Change.number)).all():
        lock(db, change)
        if change.state in OPEN and user.id in history.approvers_of_any_revision(change):
            policy.log_and_reassess(db, change, actor, ChangeAction.WITHDRAW_APPROVAL, why)


def _chosen(
    change: Change, state: ChangeHostState, ids: Collection[UUID] | None
) -> list[ChangeHost]:
    hosts = {host.host_id: host for host in change.hosts_in(state)}
    for host_id in ids or ():
        if host_id not in hosts:
            raise ConflictError(f"Change #{change.number} is not {state} on the host {host_id}.")
    return [host for host_id, host in hosts.items() if ids is None or host_id in ids]


def edit(db: Session, change: Change, request: ChangeEdit) -> None:
    lock(db, change)
    if request.version != change.version:
        raise ConflictError(
            "Someone else edited this change while you did. Read their edit, then make yours.",
            code="edit-conflict",
        )
    if request.title is not None:
        change.title = " ".join(request.title.split())
    if request.description is not None:
        change.description = request.description
    change.version, change.updated_at = change.version + 1, now()
    if request.reviewer_ids is not None:
        _set_reviewers(db, change, request.reviewer_ids)
    db.flush()


def possible_reviewers(db: Session, change: Change) -> list[Membership]:
    members = db.scalars(select(Membership).filter_by(organisation_id=change.organisation_id))
    writers = history.authors(change)
    able = [m for m in members if m.role.includes(Role.APPROVER) and m.user_id not in writers]
    return sorted(able, key=lambda member: member.user.name)


def _set_reviewers(db: Session, change: Change, user_ids: list[UUID]) -> None:
    names = {member.user_id: member.user.name for member in possible_reviewers(db, change)}
    kept = [reviewer for reviewer in change.reviewers if reviewer.user_id in user_ids]
    new_ids = sorted(set(user_ids) - {reviewer.user_id for reviewer in kept})
    if unable := [user_id for user_id in new_ids if user_id not in names]:
        raise InvalidError(
            f"The user {unable[0]} cannot review this: a reviewer is an approver or admin here, "
            "and did not write the change."
        )
    added = [
        ChangeReviewer(organisation_id=change.organisation_id, user_id=key, name=names[key])
        for key in new_ids
    ]
    change.reviewers = kept + added
    if added:
        REVIEWERS_ADDED.send(db, change, added)

"""The states of a change, and which action can be taken in which."""

from enum import StrEnum
from typing import NamedTuple


class ChangeState(StrEnum):
    DRAFT = "draft"
    IN_REVIEW = "in-review"
    CHANGES_REQUESTED = "changes-requested"
    APPROVED = "approved"
    APPLIED = "applied"
    VERIFIED = "verified"
    ROLLED_BACK = "rolled-back"
    CLOSED = "closed"


class ChangeAction(StrEnum):
    CREATE = "create"
    REVISE = "revise"
    REGENERATE = "regenerate"
    REQUEST_REVIEW = "request-review"
    APPROVE = "approve"
    REQUEST_CHANGES = "request-changes"
    MARK_APPLIED = "mark-applied"
    MARK_ROLLED_BACK = "mark-rolled-back"
    CLOSE = "close"
    START_ROLLOUT = "start-rollout"
    CONFIRM_ROLLOUT = "confirm-rollout"
    CANCEL_ROLLOUT = "cancel-rollout"
    UNDO_ROLLOUT = "undo-rollout"
    # Only TuneDiff itself does these.
    PREAPPROVE = "preapprove"
    WITHDRAW_APPROVAL = "withdraw-approval"
    FINISH_ROLLOUT = "finish-rollout"
    FAIL_ROLLOUT = "fail-rollout"
    MARK_STALE = "mark-stale"
    CONFIRM = "confirm"
    JUDGE = "judge"
    VERIFY = "verify"


class ChangeHostState(StrEnum):
    PENDING = "pending"
    APPLIED = "applied"
    ROLLED_BACK = "rolled-back"


class Availability(NamedTuple):
    states: tuple[ChangeState, ...]
    done: str
    """Completes "it cannot be …"."""


UNREVIEWED = (ChangeState.DRAFT, ChangeState.CHANGES_REQUESTED)
SUBMITTED = (ChangeState.IN_REVIEW, ChangeState.APPROVED)
OPEN = UNREVIEWED + SUBMITTED
IN_PLACE = (ChangeState.APPLIED, ChangeState.VERIFIED)
PAST_REVIEW = (ChangeState.APPROVED, *IN_PLACE, ChangeState.ROLLED_BACK)

BRAKES = (ChangeAction.REQUEST_CHANGES, ChangeAction.WITHDRAW_APPROVAL, ChangeAction.MARK_STALE)
"""After one of these, a change that could be applied may no longer be."""

AVAILABILITY = {
    ChangeAction.REVISE: Availability(OPEN, "revised"),
    ChangeAction.REGENERATE: Availability(OPEN, "regenerated"),
    ChangeAction.REQUEST_REVIEW: Availability(UNREVIEWED, "sent for review"),
    ChangeAction.APPROVE: Availability((ChangeState.IN_REVIEW,), "approved"),
    ChangeAction.REQUEST_CHANGES: Availability(SUBMITTED, "sent back"),
    ChangeAction.MARK_APPLIED: Availability((ChangeState.APPROVED,), "marked as applied"),
    ChangeAction.MARK_ROLLED_BACK: Availability(tuple(ChangeState), "marked as rolled back"),
    ChangeAction.CLOSE: Availability(OPEN, "closed"),
}

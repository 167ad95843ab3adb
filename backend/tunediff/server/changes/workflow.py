"""The states of a change, and which action leads from which state to which."""

from enum import StrEnum
from typing import NamedTuple


class ChangeState(StrEnum):
    DRAFT = "draft"
    IN_REVIEW = "in-review"
    CHANGES_REQUESTED = "changes-requested"
    APPROVED = "approved"
    APPLIED = "applied"
    CLOSED = "closed"


class ChangeAction(StrEnum):
    CREATE = "create"
    REQUEST_REVIEW = "request-review"
    APPROVE = "approve"
    REQUEST_CHANGES = "request-changes"
    MARK_APPLIED = "mark-applied"
    CLOSE = "close"


class ChangeHostState(StrEnum):
    PENDING = "pending"
    APPLIED = "applied"


class Transition(NamedTuple):
    sources: tuple[ChangeState, ...]
    target: ChangeState
    done: str
    """Completes "it cannot be …"."""


_UNREVIEWED = (ChangeState.DRAFT, ChangeState.CHANGES_REQUESTED)
_SUBMITTED = (ChangeState.IN_REVIEW, ChangeState.APPROVED)

TRANSITIONS = {
    ChangeAction.REQUEST_REVIEW: Transition(_UNREVIEWED, ChangeState.IN_REVIEW, "sent for review"),
    ChangeAction.APPROVE: Transition((ChangeState.IN_REVIEW,), ChangeState.APPROVED, "approved"),
    ChangeAction.REQUEST_CHANGES: Transition(
        _SUBMITTED, ChangeState.CHANGES_REQUESTED, "sent back"
    ),
    ChangeAction.MARK_APPLIED: Transition(
        (ChangeState.APPROVED,), ChangeState.APPLIED, "marked as applied"
    ),
    ChangeAction.CLOSE: Transition(_UNREVIEWED + _SUBMITTED, ChangeState.CLOSED, "closed"),
}

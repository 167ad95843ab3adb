from sqlalchemy.orm import Session

from tunediff.server.changes.history import CHANGE_EVENT
from tunediff.server.changes.models import Change, ChangeEvent
from tunediff.server.changes.policy import POLICY_APPLIED
from tunediff.server.changes.workflow import BRAKES, ChangeAction, ChangeState
from tunediff.server.tickets.filing import follow_up
from tunediff.server.tickets.status import OUTCOMES

_STOPS = (*BRAKES, ChangeAction.CLOSE)
_AGENTS = (
    ChangeAction.PREAPPROVE,
    ChangeAction.START_ROLLOUT,
    ChangeAction.FINISH_ROLLOUT,
    ChangeAction.FAIL_ROLLOUT,
    ChangeAction.CANCEL_ROLLOUT,
    ChangeAction.UNDO_ROLLOUT,
)


@CHANGE_EVENT.listen
def keep_tickets_current(db: Session, change: Change, event: ChangeEvent) -> None:
    if event.action in OUTCOMES:
        follow_up(db, change, "verdict")
    elif event.action in (ChangeAction.REVISE, ChangeAction.REGENERATE):
        # Otherwise someone could apply the ticket's old diffs.
        follow_up(db, change, "revision")
    elif event.action in _STOPS + _AGENTS or (
        event.action == ChangeAction.APPROVE and change.state == ChangeState.APPROVED
    ):
        restate_status(db, change)


@POLICY_APPLIED.listen
def restate_status(db: Session, change: Change) -> None:
    """The ticket says whether the change may be applied, and that has changed."""
    follow_up(db, change, "status")

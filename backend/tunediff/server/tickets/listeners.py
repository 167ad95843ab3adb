from sqlalchemy.orm import Session

from tunediff.server.changes.history import CHANGE_EVENT
from tunediff.server.changes.models import Change, ChangeEvent
from tunediff.server.changes.workflow import ChangeAction
from tunediff.server.tickets.filing import follow_up
from tunediff.server.tickets.status import OUTCOMES


@CHANGE_EVENT.listen
def keep_tickets_current(db: Session, change: Change, event: ChangeEvent) -> None:
    if event.action in OUTCOMES:
        follow_up(db, change, "verdict")
    elif event.action in (ChangeAction.REVISE, ChangeAction.REGENERATE):
        # Otherwise someone could apply the ticket's old diffs.
        follow_up(db, change, "revision")

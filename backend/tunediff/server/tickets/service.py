"""Gathers what goes into a change's ticket."""

from sqlalchemy.orm import Session

from tunediff.server.changes.schemas import ChangeDetail
from tunediff.server.loadtests.comparison import side_by_side
from tunediff.server.loadtests.models import LoadTestPhase
from tunediff.server.loadtests.service import latest_of_change
from tunediff.server.tickets.compose import compose
from tunediff.server.tickets.document import Ticket


def ticket_for(db: Session, change: ChangeDetail, public_url: str) -> Ticket:
    latest = latest_of_change(db, change.id)
    results = {
        host.id: side_by_side(before.run, after.run)
        for host in change.hosts
        if (before := latest.get((host.id, LoadTestPhase.BEFORE)))
        and (after := latest.get((host.id, LoadTestPhase.AFTER)))
    }
    return compose(change, results, f"{public_url}/changes/{change.id}")

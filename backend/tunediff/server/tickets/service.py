"""Gathers what goes into a change's ticket."""

from sqlalchemy.orm import Session

from tunediff.server.changes.models import Change
from tunediff.server.changes.schemas import ChangeDetail
from tunediff.server.loadtests.verdicts import change_verdict
from tunediff.server.tickets.compose import compose
from tunediff.trackers.document import Ticket


def ticket_for(db: Session, change: ChangeDetail, public_url: str) -> Ticket:
    verdict = change_verdict(db, db.get_one(Change, change.id))
    results = {host.host_id: host.comparison for host in verdict.hosts if host.comparison}
    return compose(change, results, f"{public_url}/changes/{change.id}")

"""Creates a change's ticket in a tracker, once, and comments on it later."""

from datetime import timedelta
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.server.audit import service as audit
from tunediff.server.changes.models import Change
from tunediff.server.changes.service import describe
from tunediff.server.integrations import deliveries
from tunediff.server.integrations.kinds import TRACKER_KINDS
from tunediff.server.integrations.models import (
    Delivery,
    DeliveryPurpose,
    DeliveryState,
    Integration,
)
from tunediff.server.integrations.service import Connection, link_base
from tunediff.server.platform.database import lock
from tunediff.server.platform.errors import ConflictError, InvalidError
from tunediff.server.tickets.service import ticket_for
from tunediff.server.tickets.trackers import place_of, tracker_of
from tunediff.trackers.document import Ticket
from tunediff.trackers.remote import RefusedError, UnavailableError

CLOCK_SKEW = timedelta(hours=1)

_COMMENT_SECTIONS = {
    "status": ("status", "approvals"),
    "verdict": ("status", "hosts", "result"),
    "revision": ("status", "diffs", "risk", "implementation", "back_out", "approvals"),
}


def tickets_of(db: Session, change: Change) -> list[Delivery]:
    query = select(Delivery).filter_by(change_id=change.id, purpose=DeliveryPurpose.TICKET)
    return list(db.scalars(query))


def export(db: Session, change: Change, tracker: Integration) -> Delivery:
    if tracker.kind not in TRACKER_KINDS:
        raise InvalidError(f"{tracker.name} is a notification channel, and takes no tickets.")
    lock(db, change)
    if any(ticket.integration_id == tracker.id for ticket in tickets_of(db, change)):
        raise ConflictError(
            f"Change #{change.number} was already sent to {tracker.name}. If that failed, retry it."
        )
    title = f"Ticket for change {change.number}"
    return deliveries.queue(db, tracker, DeliveryPurpose.TICKET, title, {}, change_id=change.id)


def follow_up(db: Session, change: Change, topic: str) -> None:
    for ticket in tickets_of(db, change):
        deliveries.queue(
            db,
            ticket.integration,
            DeliveryPurpose.COMMENT,
            f"{topic.capitalize()} of change {change.number}",
            {"ticket_id": str(ticket.id)},
            change_id=change.id,
            topic=topic,
        )


def create(db: Session, delivery: Delivery, connection: Connection, in_doubt: bool) -> None:
    tracker, marker = tracker_of(connection), _marker(delivery)
    issue = tracker.find(marker, delivery.created_at - CLOCK_SKEW) if in_doubt else None
    issue = issue or tracker.create(_ticket(db, delivery), marker)
    delivery.remote_id, delivery.reference = issue.id, issue.reference[:100]
    # The dashboard links to it.
    delivery.url = issue.url if issue.url.startswith(("https://", "http://")) else None
    delivery.place = place_of(connection)
    change = db.get_one(Change, delivery.change_id)
    audit.record(db, change.organisation_id, "create_ticket", change, url=delivery.url)


def comment(db: Session, delivery: Delivery, connection: Connection, in_doubt: bool) -> None:
    ticket = db.get_one(Delivery, UUID(delivery.payload["ticket_id"]))
    if ticket.remote_id is None:
        kind = RefusedError if ticket.state == DeliveryState.FAILED else UnavailableError
        raise kind("Its ticket has not been created yet.")
    if ticket.place != place_of(connection):
        raise RefusedError(
            f"{ticket.reference} is in {ticket.place}, and this now points elsewhere."
        )
    tracker, marker = tracker_of(connection), _marker(delivery)
    if not (in_doubt and tracker.has_comment(ticket.remote_id, marker)):
        whole, wanted = _ticket(db, delivery), _COMMENT_SECTIONS[str(delivery.topic)]
        sections = tuple(section for section in whole.sections if section.key in wanted)
        tracker.comment(ticket.remote_id, whole.model_copy(update={"sections": sections}), marker)
    delivery.reference, delivery.url = ticket.reference, ticket.url


def _ticket(db: Session, delivery: Delivery) -> Ticket:
    change = describe(db, db.get_one(Change, delivery.change_id))
    return ticket_for(db, change, link_base(db, delivery.integration))


def _marker(delivery: Delivery) -> str:
    return f"tunediff{delivery.id.hex}"

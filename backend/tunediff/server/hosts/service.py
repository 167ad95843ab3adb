"""Enrolling hosts and counting them."""

from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from tunediff.server.accounts import tokens
from tunediff.server.accounts.models import Token, TokenKind
from tunediff.server.audit import service as audit
from tunediff.server.audit.models import ActorKind
from tunediff.server.hosts.models import Host
from tunediff.server.hosts.schemas import Enrollment, EnrollRequest, FleetSummary, PriorityCounts
from tunediff.server.platform.database import insert_if_new, lock


def enroll(db: Session, request: EnrollRequest) -> Enrollment:
    """A host that enrols again keeps its history, and its old credential stops working.

    The name is part of the identity because clones of one image often share a machine id.
    """
    token = tokens.verify(db, TokenKind.ENROLL, request.token)
    identity = {
        "organisation_id": token.organisation_id,
        "machine_id": request.machine_id,
        "hostname": request.hostname,
    }
    insert_if_new(db, Host, **identity, agent_version=request.agent_version)
    host = db.scalars(select(Host).filter_by(**identity)).one()
    lock(db, host)
    host.agent_version = request.agent_version
    tokens.revoke(db, Token.host_id == host.id)
    _, credential = tokens.issue(
        db, host.organisation_id, TokenKind.AGENT, host.hostname, host_id=host.id
    )
    tokens.note_use(token)
    actor = audit.Actor(ActorKind.AGENT, host.hostname, host.id, token.id)
    audit.attribute(db, host.organisation_id, actor)
    audit.note(db, host, enrolment_token=token.name)
    return Enrollment(host_id=host.id, credential=credential)


def summarise_fleet(db: Session, organisation_id: UUID | None) -> FleetSummary:
    """Of one organisation, or of the whole server."""
    query = select(
        func.count(),
        func.count().filter(Host.observed_at.is_(None)),
        func.count().filter(Host.p0 > 0),
        func.count().filter(Host.p0 == 0, Host.p1 > 0),
        func.count().filter(Host.p0 == 0, Host.p1 == 0, Host.p2 > 0),
        func.coalesce(func.sum(Host.p0), 0),
        func.coalesce(func.sum(Host.p1), 0),
        func.coalesce(func.sum(Host.p2), 0),
    )
    if organisation_id:
        query = query.where(Host.organisation_id == organisation_id)
    hosts, unanalyzed, worst_p0, worst_p1, worst_p2, p0, p1, p2 = db.execute(query).one()
    return FleetSummary(
        hosts=hosts,
        unanalyzed_hosts=unanalyzed,
        hosts_by_worst=PriorityCounts(p0=worst_p0, p1=worst_p1, p2=worst_p2),
        findings=PriorityCounts(p0=p0, p1=p1, p2=p2),
    )

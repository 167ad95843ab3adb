"""Counting hosts."""

from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from tunediff.server.hosts.listing import IN_SERVICE, HostStatus, has_status
from tunediff.server.hosts.models import Host
from tunediff.server.hosts.schemas import FleetSummary, PriorityCounts

_STATUSES: tuple[HostStatus | None, ...] = (None, "unanalyzed", "silent", "retired")
_WORST: tuple[HostStatus, ...] = ("p0", "p1", "p2")


def summarise_fleet(db: Session, organisation_id: UUID | None) -> FleetSummary:
    """Of one organisation, or of the whole server."""
    query = select(
        *(func.count().filter(has_status(status)) for status in (*_STATUSES, *_WORST)),
        *(func.coalesce(func.sum(n).filter(IN_SERVICE), 0) for n in (Host.p0, Host.p1, Host.p2)),
    )
    if organisation_id:
        query = query.where(Host.organisation_id == organisation_id)
    hosts, unanalyzed, silent, retired, *counts = db.execute(query).one()
    worst_p0, worst_p1, worst_p2, p0, p1, p2 = counts
    return FleetSummary(
        hosts=hosts,
        unanalyzed_hosts=unanalyzed,
        silent_hosts=silent,
        retired_hosts=retired,
        hosts_by_worst=PriorityCounts(p0=worst_p0, p1=worst_p1, p2=worst_p2),
        findings=PriorityCounts(p0=p0, p1=p1, p2=p2),
    )

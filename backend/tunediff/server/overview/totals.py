"""The fleet page's totals. A large fleet's are counted in the background, not for each viewer."""

from datetime import timedelta
from uuid import UUID

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from tunediff.server.hosts.models import Host
from tunediff.server.hosts.schemas import FleetSummary
from tunediff.server.hosts.service import summarise_fleet
from tunediff.server.overview.groups import group_findings
from tunediff.server.overview.models import FleetTotals
from tunediff.server.overview.schemas import FindingGroup
from tunediff.server.platform.database import dialect_insert
from tunediff.server.platform.models import now
from tunediff.server.platform.schemas import Schema

LARGE_FLEET = 1000
COUNTED_EVERY = timedelta(seconds=10)
# Older totals mean that the workers are away, so each request counts for itself.
TRUSTED_FOR = 3 * COUNTED_EVERY


class _Totals(Schema):
    summary: FleetSummary
    groups: list[FindingGroup]


def summary_of(db: Session, organisation_id: UUID) -> FleetSummary:
    totals = _stored(db, organisation_id)
    return totals.summary if totals else summarise_fleet(db, organisation_id)


def groups_of(db: Session, organisation_id: UUID, tags: list[str]) -> list[FindingGroup]:
    totals = None if tags else _stored(db, organisation_id)
    return totals.groups if totals else group_findings(db, organisation_id, tags)


def count_large_fleets(db: Session) -> None:
    fleets = select(Host.organisation_id).group_by(Host.organisation_id)
    counted_at = now()
    counted = {
        owner: _Totals(summary=summarise_fleet(db, owner), groups=group_findings(db, owner, []))
        for owner in db.scalars(fleets.having(func.count() >= LARGE_FLEET)).all()
    }
    for owner, totals in sorted(counted.items()):
        values = {"counted_at": counted_at, "totals": totals.model_dump(mode="json")}
        row = dialect_insert(db, FleetTotals).values(organisation_id=owner, **values)
        db.execute(row.on_conflict_do_update(index_elements=["organisation_id"], set_=values))


def forget(db: Session, organisation_id: UUID) -> None:
    """Someone changed what is counted, and expects to see it at once."""
    db.execute(delete(FleetTotals).filter_by(organisation_id=organisation_id))


def _stored(db: Session, organisation_id: UUID) -> _Totals | None:
    fresh = select(FleetTotals.totals).where(
        FleetTotals.organisation_id == organisation_id, FleetTotals.counted_at > now() - TRUSTED_FOR
    )
    totals = db.scalar(fresh)
    return _Totals.model_validate(totals) if totals else None

"""Deleting old bundles that nothing needs."""

from datetime import timedelta
from uuid import UUID

from sqlalchemy import ColumnElement, delete, exists, select
from sqlalchemy.orm import Session

from tunediff.server.accounts.models import Organisation
from tunediff.server.bundles.models import Bundle, BundleRetention, BundleState
from tunediff.server.hosts.models import Host
from tunediff.server.platform.database import dialect_insert
from tunediff.server.platform.discovery import domain_modules
from tunediff.server.platform.models import Base, now

DEFAULT_HOURS = 48
# For each organisation and run, which keeps the transaction short.
_BATCH = 5_000


def hours_of(db: Session, organisation_id: UUID) -> int:
    chosen = db.scalar(select(BundleRetention.hours).filter_by(organisation_id=organisation_id))
    return chosen or DEFAULT_HOURS


def set_hours(db: Session, organisation_id: UUID, hours: int) -> None:
    row = dialect_insert(db, BundleRetention).values(organisation_id=organisation_id, hours=hours)
    db.execute(row.on_conflict_do_update(index_elements=["organisation_id"], set_={"hours": hours}))


def expire(db: Session) -> None:
    unpinned = [~pin for pin in _pins()]
    for organisation_id in db.scalars(select(Organisation.id)).all():
        cutoff = now() - timedelta(hours=hours_of(db, organisation_id))
        old = select(Bundle.id).where(
            Bundle.organisation_id == organisation_id,
            Bundle.created_at < cutoff,
            Bundle.state != BundleState.PENDING,
            *unpinned,
        )
        if ids := db.scalars(old.limit(_BATCH).with_for_update(skip_locked=True)).all():
            # Asked again, since SQLite locked nothing while it read.
            doomed = delete(Bundle).where(Bundle.id.in_(ids), *unpinned)
            db.execute(doomed.execution_options(synchronize_session=False))


def _pins() -> list[ColumnElement[bool]]:
    """Being a host's latest, or the target of a foreign key that has no ON DELETE action."""
    domain_modules("models")
    keys = (key for table in Base.metadata.tables.values() for key in table.foreign_keys)
    return [
        exists().where(Host.id == Bundle.host_id, Host.latest_bundle_id == Bundle.id),
        *(
            exists().where(key.parent == Bundle.id)
            for key in keys
            if key.column.table is Bundle.__table__ and key.ondelete is None
        ),
    ]

"""Deleting old bundles that nothing needs, and old history."""

from datetime import timedelta
from functools import cache
from uuid import UUID

from sqlalchemy import ColumnElement, ForeignKey, delete, exists, or_, select
from sqlalchemy.orm import Session

from tunediff.server.accounts.models import Organisation
from tunediff.server.bundles.models import Bundle, BundleRetention, BundleState
from tunediff.server.bundles.schemas import NewRetention, Retention
from tunediff.server.compare.models import SettingsChange
from tunediff.server.findings.models import Finding, FindingEvent, FindingState
from tunediff.server.hosts.models import Host
from tunediff.server.jobs.models import Urgency
from tunediff.server.jobs.service import enqueue
from tunediff.server.loadruns.models import OPEN, LoadRun
from tunediff.server.platform.database import dialect_insert
from tunediff.server.platform.discovery import domain_modules
from tunediff.server.platform.models import Base, OwnedRow, now

DEFAULT_HOURS = 48
DEFAULT_HISTORY_DAYS = 365
CONTINUE = "bundles.continue_expiry"
# Rows of one kind in one transaction, which keeps it short.
BATCH = 1000


def retention_of(db: Session, organisation_id: UUID) -> Retention:
    chosen = db.scalar(select(BundleRetention).filter_by(organisation_id=organisation_id))
    return Retention(
        hours=chosen.hours if chosen else DEFAULT_HOURS,
        history_days=(chosen and chosen.history_days) or DEFAULT_HISTORY_DAYS,
    )


def choose(db: Session, organisation_id: UUID, wanted: NewRetention) -> None:
    values = wanted.model_dump(exclude_none=True)
    row = dialect_insert(db, BundleRetention).values(organisation_id=organisation_id, **values)
    db.execute(row.on_conflict_do_update(index_elements=["organisation_id"], set_=values))


def expire(db: Session) -> None:
    for organisation_id in db.scalars(select(Organisation.id).order_by(Organisation.id)).all():
        expire_some(db, organisation_id)


def expire_some(db: Session, organisation_id: UUID) -> None:
    """A batch of each kind. While there is more, a job goes on, in turn with the analyses."""
    kept = retention_of(db, organisation_id)
    old_bundle = now() - timedelta(hours=kept.hours)
    old_history = now() - timedelta(days=kept.history_days)
    doomed: dict[type[OwnedRow], list[ColumnElement[bool]]] = {
        # Findings first, since they pin bundles.
        Finding: [
            Finding.state == FindingState.RESOLVED,
            Finding.resolved_at < old_history,
            # The host's clock dates a finding, and may be years behind.
            Finding.created_at < old_history,
            or_(Finding.snoozed_until.is_(None), Finding.snoozed_until < now()),
            *_unpinned(Finding),
        ],
        FindingEvent: [FindingEvent.created_at < old_history],
        SettingsChange: [SettingsChange.created_at < old_history],
        Bundle: [
            Bundle.created_at < old_bundle,
            Bundle.state != BundleState.PENDING,
            ~exists().where(Host.id == Bundle.host_id, Host.latest_bundle_id == Bundle.id),
            # A load run pins its captures only when it ends.
            ~exists().where(
                LoadRun.host_id == Bundle.host_id,
                LoadRun.state.in_(OPEN),
                LoadRun.created_at <= Bundle.created_at,
            ),
            *_unpinned(Bundle),
        ],
    }
    deleted = [_delete(db, organisation_id, model, old) for model, old in doomed.items()]
    if BATCH in deleted:
        enqueue(db, organisation_id, CONTINUE, Urgency.ROUTINE)


def _delete(
    db: Session, organisation_id: UUID, model: type[OwnedRow], old: list[ColumnElement[bool]]
) -> int:
    batch = select(model.id).where(model.organisation_id == organisation_id, *old).limit(BATCH)
    if ids := db.scalars(batch.with_for_update(skip_locked=True)).all():
        # Asked again, since SQLite locked nothing while it read.
        rows = delete(model).where(model.id.in_(ids), *old)
        db.execute(rows.execution_options(synchronize_session=False))
    return len(ids)


def _unpinned(model: type[OwnedRow]) -> list[ColumnElement[bool]]:
    """A foreign key that has no ON DELETE action pins its target."""
    pins = (key for key in keys_to(model) if key.ondelete is None)
    return [~exists().where(key.parent == model.id) for key in pins]


@cache
def keys_to(model: type[OwnedRow]) -> list[ForeignKey]:
    domain_modules("models")
    keys = (key for table in Base.metadata.tables.values() for key in table.foreign_keys)
    return [key for key in keys if key.column.table is model.__table__]

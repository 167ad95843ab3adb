"""Storing bundles, and recording how their analysis ended."""

from datetime import timedelta
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.engine.analysis import BundleInfo
from tunediff.engine.model.report import Report
from tunediff.server.bundles.models import IMPORT_TRIGGER, Bundle, BundleContent, BundleState
from tunediff.server.bundles.schemas import UploadReceipt
from tunediff.server.findings.service import track_findings, withdraw_findings
from tunediff.server.hosts.models import Host
from tunediff.server.hosts.trend import extend_trend
from tunediff.server.jobs.models import Urgency
from tunediff.server.jobs.service import enqueue
from tunediff.server.platform.database import get_locked, insert_if_new
from tunediff.server.platform.errors import ConflictError
from tunediff.server.platform.models import now
from tunediff.server.platform.signals import Signal

ANALYZE = "bundles.analyze"
_UNASKED = ("startup", "schedule", "spike")

BUNDLE_ANALYSED = Signal[[Session, Host]]()
"""Any bundle of this host was analysed, even one that came late."""
HOST_ANALYSED = Signal[[Session, Host, Bundle, Report]]()
"""A host's latest bundle was analysed, maybe not for the first time. Its findings are current."""


def store(
    db: Session, host: Host, info: BundleInfo, data: bytes, *, is_awaited: bool = False
) -> UploadReceipt:
    # Either alone can change on one machine. Another machine's files must not become its diffs.
    if info.machine_id != host.machine_id and info.hostname != host.hostname:
        raise ConflictError(
            f"This bundle was collected on {info.hostname}, but the credential is for "
            f"{host.hostname}. Upload it with the credential of the host that it describes."
        )
    host.last_seen_at = now()
    is_routine = info.trigger in _UNASKED and not is_awaited
    return keep(db, host, info, data, Urgency.ROUTINE if is_routine else Urgency.AWAITED)


def keep(
    db: Session, host: Host, info: BundleInfo, data: bytes, urgency: Urgency = Urgency.AWAITED
) -> UploadReceipt:
    """Queues the analysis too. The caller has checked that the bundle is this host's."""
    if host.retired_at:
        raise ConflictError(f"{host.hostname} is retired. Bring it back on its Agent tab first.")
    arrived_at = now()
    started_ago = (arrived_at - info.started_at).total_seconds()
    identity = {"host_id": host.id, "capture_id": info.id}
    bundle_id = insert_if_new(
        db,
        Bundle,
        **identity,
        organisation_id=host.organisation_id,
        created_at=arrived_at,
        agent_version=info.agent_version,
        trigger=info.trigger,
        started_at=info.started_at,
        seconds=info.seconds,
        observed_at=info.started_at + timedelta(seconds=min(info.seconds, started_ago)),
        size_bytes=len(data),
    )
    if bundle_id is None:
        stored_id = db.scalars(select(Bundle.id).filter_by(**identity)).one()
        return UploadReceipt(id=stored_id, duplicate=True)
    db.add(BundleContent(organisation_id=host.organisation_id, bundle_id=bundle_id, data=data))
    enqueue(db, host.organisation_id, ANALYZE, urgency, bundle_id=str(bundle_id))
    return UploadReceipt(id=bundle_id, duplicate=False)


def read_content(db: Session, bundle_id: UUID) -> bytes:
    return db.scalars(select(BundleContent.data).filter_by(bundle_id=bundle_id)).one()


def record_analysis(db: Session, bundle: Bundle, report: Report) -> None:
    """A late bundle keeps its report, but does not overwrite a newer state."""
    host = _lock_host(db, bundle)
    is_late, is_repeat = _is_late(db, bundle, host), bundle.state == BundleState.ANALYZED
    bundle.state, bundle.analyzed_at, bundle.error = BundleState.ANALYZED, now(), None
    bundle.report = report.model_dump(mode="json")
    bundle.finding_count = len(report.findings)
    BUNDLE_ANALYSED.send(db, host)
    if is_late:
        if is_repeat:
            withdraw_findings(db, host, bundle, report)
        return
    track_findings(db, host, bundle, report)
    if bundle.is_import and _has_capture(db, host):
        # A paste adds findings, but the agent's capture remains the picture of the host.
        return
    if host.latest_bundle_id != bundle.id:
        host.analysis_error = None
        if not bundle.is_import:
            host.agent_version = bundle.agent_version
    host.latest_bundle_id, host.observed_at = bundle.id, bundle.observed_at
    host.services = list(report.capture.services)
    extend_trend(host, bundle.observed_at)
    HOST_ANALYSED.send(db, host, bundle, report)


def record_failure(db: Session, bundle: Bundle, cause: str) -> None:
    host = _lock_host(db, bundle)
    bundle.error = cause
    if bundle.state == BundleState.ANALYZED:
        # Analysing it again failed, and its earlier report stands.
        return
    bundle.state = BundleState.FAILED
    if not _is_late(db, bundle, host):
        host.analysis_error = cause


def _lock_host(db: Session, bundle: Bundle) -> Host:
    host = get_locked(db, Host, bundle.host_id)
    db.refresh(bundle)
    return host


def _has_capture(db: Session, host: Host) -> bool:
    latest = db.get(Bundle, host.latest_bundle_id) if host.latest_bundle_id else None
    return latest is not None and not latest.is_import


def _is_late(db: Session, bundle: Bundle, host: Host) -> bool:
    is_older = host.observed_at is not None and bundle.observed_at < host.observed_at
    if not bundle.is_import:
        # A paste's time is only when it was pasted, so it makes no capture late.
        return is_older and _has_capture(db, host)
    newer_import = select(Bundle.id).where(
        Bundle.host_id == host.id,
        Bundle.observed_at > bundle.observed_at,
        Bundle.trigger == IMPORT_TRIGGER,
        Bundle.state == BundleState.ANALYZED,
    )
    is_repeat = bundle.state == BundleState.ANALYZED
    return (is_older and is_repeat) or db.scalar(newer_import.limit(1)) is not None

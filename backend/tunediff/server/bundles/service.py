"""Storing bundles, and recording how their analysis ended."""

from datetime import timedelta
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.engine.analysis import BundleInfo
from tunediff.engine.model.report import Report
from tunediff.server.bundles.models import Bundle, BundleContent, BundleState
from tunediff.server.bundles.schemas import UploadReceipt
from tunediff.server.findings.service import track_findings
from tunediff.server.hosts.models import Host
from tunediff.server.jobs.service import enqueue
from tunediff.server.platform.database import insert_if_new, lock
from tunediff.server.platform.errors import ConflictError
from tunediff.server.platform.models import now
from tunediff.server.platform.signals import Signal

ANALYZE = "bundles.analyze"

HOST_ANALYSED = Signal[[Session, Host, Bundle, Report]]()
"""A host has a new latest bundle, and its findings are up to date."""


def store(db: Session, host: Host, info: BundleInfo, data: bytes) -> UploadReceipt:
    # Either alone can change on one machine. Another machine's files must not become its diffs.
    if info.machine_id != host.machine_id and info.hostname != host.hostname:
        raise ConflictError(
            f"This bundle was collected on {info.hostname}, but the credential is for "
            f"{host.hostname}. Upload it with the credential of the host that it describes."
        )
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
    host.last_seen_at = arrived_at
    if bundle_id is None:
        stored_id = db.scalars(select(Bundle.id).filter_by(**identity)).one()
        return UploadReceipt(id=stored_id, duplicate=True)
    db.add(BundleContent(organisation_id=host.organisation_id, bundle_id=bundle_id, data=data))
    enqueue(db, host.organisation_id, ANALYZE, bundle_id=str(bundle_id))
    return UploadReceipt(id=bundle_id, duplicate=False)


def read_content(db: Session, bundle_id: UUID) -> bytes:
    return db.scalars(select(BundleContent.data).filter_by(bundle_id=bundle_id)).one()


def record_analysis(db: Session, bundle: Bundle, report: Report) -> None:
    """A late bundle keeps its report, but changes nothing about its host."""
    host = _lock_host(db, bundle)
    bundle.state, bundle.analyzed_at = BundleState.ANALYZED, now()
    bundle.report = report.model_dump(mode="json")
    bundle.finding_count = len(report.findings)
    if _is_late(bundle, host):
        return
    host.latest_bundle_id, host.observed_at = bundle.id, bundle.observed_at
    host.agent_version = bundle.agent_version
    host.services = list(report.capture.services)
    host.analysis_error = None
    track_findings(db, host, bundle, report)
    HOST_ANALYSED.send(db, host, bundle, report)


def record_failure(db: Session, bundle: Bundle, cause: str) -> None:
    host = _lock_host(db, bundle)
    bundle.state, bundle.error = BundleState.FAILED, cause
    if not _is_late(bundle, host):
        host.analysis_error = cause


def _lock_host(db: Session, bundle: Bundle) -> Host:
    host = db.get_one(Host, bundle.host_id)
    lock(db, host)
    return host


def _is_late(bundle: Bundle, host: Host) -> bool:
    return host.observed_at is not None and bundle.observed_at < host.observed_at

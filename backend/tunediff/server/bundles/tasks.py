from uuid import UUID

from sqlalchemy.orm import Session

from tunediff.engine.analysis import analyze_bundle
from tunediff.server.bundles import reanalysis, retention, service
from tunediff.server.bundles.models import Bundle
from tunediff.server.hosts.tags import tags_of
from tunediff.server.jobs.isolation import run_isolated
from tunediff.server.jobs.models import Job
from tunediff.server.jobs.registry import handler, periodic
from tunediff.server.thresholds.service import overrides_for


def _mark_failed(db: Session, job: Job, cause: str) -> None:
    if bundle := db.get(Bundle, UUID(job.payload["bundle_id"])):
        service.record_failure(db, bundle, cause)


@handler(service.ANALYZE, on_failure=_mark_failed)
def analyze(db: Session, job: Job) -> None:
    if bundle := db.get(Bundle, UUID(job.payload["bundle_id"])):
        thresholds = overrides_for(db, bundle.organisation_id, tags_of(db, [bundle.host_id]))
        report = run_isolated(analyze_bundle, service.read_content(db, bundle.id), thresholds)
        service.record_analysis(db, bundle, report)


@handler(reanalysis.CONTINUE)
def continue_reanalysis(db: Session, job: Job) -> None:
    reanalysis.queue_hosts(db, job.organisation_id, after=UUID(job.payload["after"]))


@handler(retention.CONTINUE)
def continue_expiry(db: Session, job: Job) -> None:
    retention.expire_some(db, job.organisation_id)


@periodic("bundles.expire", seconds=60)
def expire(db: Session) -> None:
    retention.expire(db)

from uuid import UUID

from sqlalchemy.orm import Session

from tunediff.engine.analysis import analyze_bundle
from tunediff.server.bundles import service
from tunediff.server.bundles.models import Bundle
from tunediff.server.jobs.isolation import run_isolated
from tunediff.server.jobs.models import Job
from tunediff.server.jobs.registry import handler


def _mark_failed(db: Session, job: Job, cause: str) -> None:
    if bundle := db.get(Bundle, UUID(job.payload["bundle_id"])):
        service.record_failure(db, bundle, cause)


@handler(service.ANALYZE, on_failure=_mark_failed)
def analyze(db: Session, job: Job) -> None:
    if bundle := db.get(Bundle, UUID(job.payload["bundle_id"])):
        report = run_isolated(analyze_bundle, service.read_content(db, bundle.id))
        service.record_analysis(db, bundle, report)

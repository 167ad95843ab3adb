from uuid import UUID

from sqlalchemy.orm import Session

from tunediff.server.findings import mutes, triage
from tunediff.server.hosts.models import Host
from tunediff.server.jobs.models import Job
from tunediff.server.jobs.registry import handler, periodic
from tunediff.server.platform.database import lock


@handler(mutes.APPLY_MUTES)
def apply_mutes(db: Session, job: Job) -> None:
    for host_id in job.payload["host_ids"]:
        if host := db.get(Host, UUID(host_id)):
            lock(db, host)
            mutes.apply_mutes(db, host)


@periodic("findings.end_snoozes", seconds=30)
def end_snoozes(db: Session) -> None:
    triage.end_snoozes(db)

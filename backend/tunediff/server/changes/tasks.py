from uuid import UUID

from sqlalchemy.orm import Session

from tunediff.server.changes import policy
from tunediff.server.changes.models import Change
from tunediff.server.changes.plans import WATCH
from tunediff.server.changes.watch import watch
from tunediff.server.jobs.models import Job
from tunediff.server.jobs.registry import handler
from tunediff.server.platform.database import lock


@handler(WATCH)
def watch_host(db: Session, job: Job) -> None:
    if change := db.get(Change, UUID(job.payload["change_id"])):
        watch(db, change, UUID(job.payload["host_id"]))


@handler(policy.REASSESS)
def reassess(db: Session, job: Job) -> None:
    if change := db.get(Change, UUID(job.payload["change_id"])):
        lock(db, change)
        policy.reassess(db, change)

from uuid import UUID

from sqlalchemy.orm import Session

from tunediff.server.accounts.models import User
from tunediff.server.changes import policy, review
from tunediff.server.changes.models import Change
from tunediff.server.changes.plans import WATCH
from tunediff.server.changes.watch import watch
from tunediff.server.jobs.models import Job
from tunediff.server.jobs.registry import handler


@handler(WATCH)
def watch_host(db: Session, job: Job) -> None:
    if change := db.get(Change, UUID(job.payload["change_id"])):
        watch(db, change, UUID(job.payload["host_id"]))


@handler(policy.REASSESS)
def reassess(db: Session, job: Job) -> None:
    if change := db.get(Change, UUID(job.payload["change_id"])):
        policy.follow_policy(db, change)


@handler(review.WITHDRAW)
def withdraw_approvals(db: Session, job: Job) -> None:
    if user := db.get(User, UUID(job.payload["user_id"])):
        review.withdraw_approvals(db, job.organisation_id, user)

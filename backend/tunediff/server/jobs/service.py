"""Queueing jobs, and finding those whose nudge was lost."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import or_, select, update
from sqlalchemy.orm import Session

from tunediff.server.jobs.models import Job, JobState
from tunediff.server.platform.models import now

NUDGE_AGAIN_AFTER = timedelta(seconds=30)
SWEEP_BATCH = 500


def enqueue(db: Session, organisation_id: UUID, kind: str, **payload: Any) -> UUID:
    """Add a job to this transaction. A worker hears of it after the commit."""
    moment = now()
    job = Job(
        id=uuid4(),
        organisation_id=organisation_id,
        kind=kind,
        payload=payload,
        due_at=moment,
        nudged_at=moment,
    )
    db.add(job)
    _nudge_after_commit(db, [job.id])
    return job.id


def sweep(db: Session, patience: timedelta = NUDGE_AGAIN_AFTER) -> None:
    """Nudge retries that are due, expired leases, and jobs that have waited too long."""
    moment = now()
    waiting = db.scalars(
        select(Job.id)
        .where(
            Job.state.in_([JobState.QUEUED, JobState.RUNNING]),
            Job.due_at <= moment,
            or_(Job.nudged_at < Job.due_at, Job.nudged_at <= moment - patience),
        )
        .order_by(Job.nudged_at)
        .limit(SWEEP_BATCH)
        .with_for_update(skip_locked=True)
    ).all()
    if waiting:
        db.execute(update(Job).where(Job.id.in_(waiting)).values(nudged_at=moment))
        _nudge_after_commit(db, waiting)


def take_nudges(db: Session) -> list[UUID]:
    nudges: list[UUID] = db.info.pop("nudges", [])
    return nudges


def _nudge_after_commit(db: Session, job_ids: Iterable[UUID]) -> None:
    db.info.setdefault("nudges", []).extend(job_ids)

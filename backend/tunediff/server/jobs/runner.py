"""Runs one job. A nudge may come twice or late, and the result is still committed once."""

import logging
from datetime import timedelta
from uuid import UUID

from sqlalchemy import ColumnElement, and_, delete, update
from sqlalchemy.orm import Session, sessionmaker

from tunediff.engine.model.base import InputError
from tunediff.server.jobs.models import Job, JobState
from tunediff.server.jobs.registry import HANDLERS
from tunediff.server.platform.models import now

LEASE = timedelta(minutes=2)
MAX_ATTEMPTS = 4
FIRST_RETRY = timedelta(seconds=5)

log = logging.getLogger(__name__)


def run_job(sessions: sessionmaker[Session], job_id: UUID) -> None:
    job = claim(sessions, job_id)
    if job is None:
        return
    if job.attempts > MAX_ATTEMPTS:
        _fail(sessions, job, f"Its worker stopped before finishing, after {MAX_ATTEMPTS} attempts.")
        return
    try:
        with sessions() as db:
            HANDLERS[job.kind].run(db, job)
            if db.scalar(delete(Job).where(_still_claimed(job)).returning(Job.id)):
                db.commit()
    except InputError as error:
        _fail(sessions, job, str(error))
    except Exception as error:
        log.exception("Attempt %d of job %s (%s) failed", job.attempts, job.id, job.kind)
        cause = f"An internal error ({type(error).__name__}). The worker's log has the details."
        if job.attempts < MAX_ATTEMPTS:
            _retry_later(sessions, job, cause)
        else:
            _fail(sessions, job, cause)


def claim(sessions: sessionmaker[Session], job_id: UUID) -> Job | None:
    """Take the lease, unless the job is finished, leased or waiting for its retry."""
    with sessions.begin() as db:
        return db.scalar(
            update(Job)
            .where(Job.id == job_id, Job.state != JobState.FAILED, Job.due_at <= now())
            .values(state=JobState.RUNNING, attempts=Job.attempts + 1, due_at=now() + LEASE)
            .returning(Job)
        )


def _still_claimed(job: Job) -> ColumnElement[bool]:
    return and_(Job.id == job.id, Job.attempts == job.attempts)


def _retry_later(sessions: sessionmaker[Session], job: Job, cause: str) -> None:
    due_at = now() + FIRST_RETRY * 4 ** (job.attempts - 1)
    with sessions.begin() as db:
        retry = update(Job).values(state=JobState.QUEUED, due_at=due_at, error=cause)
        db.execute(retry.where(_still_claimed(job)))


def _fail(sessions: sessionmaker[Session], job: Job, cause: str) -> None:
    with sessions.begin() as db:
        failure = update(Job).values(state=JobState.FAILED, error=cause)
        claimed = db.scalar(failure.where(_still_claimed(job)).returning(Job.id))
        handler = HANDLERS.get(job.kind)
        if claimed and handler and handler.on_failure:
            handler.on_failure(db, job, cause)

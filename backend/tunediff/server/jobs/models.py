from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from tunediff.server.platform.models import OwnedRow, now


class JobState(StrEnum):
    """There is no "done": a job is deleted in the transaction that commits its result."""

    QUEUED = "queued"
    RUNNING = "running"
    FAILED = "failed"


class Job(OwnedRow):
    __tablename__ = "jobs"
    __table_args__ = (Index(None, "state", "nudged_at"),)

    kind: Mapped[str]
    payload: Mapped[dict[str, Any]]
    state: Mapped[JobState] = mapped_column(default=JobState.QUEUED)
    attempts: Mapped[int] = mapped_column(default=0)
    """Also identifies the claim: only the latest attempt may commit."""
    due_at: Mapped[datetime] = mapped_column(default=now)
    """When it may next be claimed: the end of a retry's wait, or of a running job's lease."""
    nudged_at: Mapped[datetime] = mapped_column(default=now)
    error: Mapped[str | None]

from datetime import datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from tunediff.engine.model.base import Priority
from tunediff.server.platform.models import OwnedRow


class FindingState(StrEnum):
    OPEN = "open"
    RESOLVED = "resolved"


class Finding(OwnedRow):
    """One problem on one host, across bundles. Its id is derived from host, rule and subject."""

    __tablename__ = "findings"
    __table_args__ = (Index(None, "host_id", "state"),)

    host_id: Mapped[UUID] = mapped_column(ForeignKey("hosts.id", ondelete="CASCADE"))
    rule: Mapped[str]
    subject: Mapped[str]
    priority: Mapped[Priority]
    title: Mapped[str]
    state: Mapped[FindingState]
    rank: Mapped[int] = mapped_column(default=0)
    """Its place among the host's open findings."""
    first_seen_at: Mapped[datetime]
    last_seen_at: Mapped[datetime]
    resolved_at: Mapped[datetime | None]
    reopened_at: Mapped[datetime | None]
    held_reason: Mapped[str | None]
    first_bundle_id: Mapped[UUID] = mapped_column(ForeignKey("bundles.id"), index=True)
    latest_bundle_id: Mapped[UUID] = mapped_column(ForeignKey("bundles.id"), index=True)
    detail: Mapped[dict[str, Any]]
    """The engine's finding, from the latest bundle that showed it."""

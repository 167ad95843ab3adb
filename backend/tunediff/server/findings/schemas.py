from datetime import datetime
from uuid import UUID

from tunediff.engine.model.findings import Finding
from tunediff.server.findings.models import FindingState
from tunediff.server.platform.schemas import Schema


class FindingHistory(Schema):
    id: UUID
    host_id: UUID
    state: FindingState
    first_seen_at: datetime
    last_seen_at: datetime
    resolved_at: datetime | None
    reopened_at: datetime | None
    held_reason: str | None
    """Why it is still open although the latest capture did not show it."""
    first_bundle_id: UUID
    latest_bundle_id: UUID


class TrackedFinding(FindingHistory, Finding):
    """A finding as `tunediff analyze --json` prints it, with its history."""

from datetime import datetime
from uuid import UUID

from tunediff.engine.formats.loadtests import LoadTestRun
from tunediff.server.loadtests.models import LoadTestPhase
from tunediff.server.platform.schemas import Schema


class LoadTestOut(Schema):
    id: UUID
    host_id: UUID
    change_id: UUID | None
    change_number: int | None
    phase: LoadTestPhase
    name: str
    uploaded_by: str
    created_at: datetime
    run: LoadTestRun


class UploadedLoadTests(Schema):
    items: list[LoadTestOut]
    """One for each run in the file."""


class ComparisonRow(Schema):
    """Text for people. The numbers are in each load test's `run`."""

    label: str
    before: str
    after: str
    difference: str
    """Empty when either side is absent."""


class LoadTestComparison(Schema):
    summary: str
    rows: list[ComparisonRow]
    mismatches: list[str]
    """Ways in which the two tests were not the same test."""
    caveats: list[str]

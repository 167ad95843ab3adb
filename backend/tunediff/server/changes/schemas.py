from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import Field, StringConstraints

from tunediff.engine.model.base import Activation, Risk
from tunediff.engine.model.findings import Finding
from tunediff.engine.model.plan import Plan, Step
from tunediff.server.changes.workflow import ChangeAction, ChangeHostState, ChangeState
from tunediff.server.platform.schemas import Schema

Title = Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, max_length=10_000)]


class NewChange(Schema):
    finding_ids: list[UUID] = Field(min_length=1, max_length=200)
    """Open findings, of one host or of several."""
    title: Title = ""
    """Left empty, the change is named after its settings."""
    description: Prose = ""


class ChangeNote(Schema):
    comment: Prose = ""
    content_hash: str | None = None
    """If given, the action is refused when the change's diffs are no longer these."""


class ChangeVerdict(Schema):
    comment: Prose = ""
    content_hash: str
    """The hash of the diffs that the reviewer read."""


class ChangeHostSummary(Schema):
    id: UUID
    """The host's id."""
    name: str
    state: ChangeHostState
    applied_at: datetime | None


class Runbook(Schema):
    """The plan's steps in order, with those that put the patch in place and take it out."""

    implement: list[Step]
    verify: list[Step]
    back_out: list[Step]


class ChangeHostDetail(ChangeHostSummary):
    bundle_id: UUID
    findings: list[Finding]
    """As they stood when the diffs were made."""
    plan: Plan
    runbook: Runbook


class ChangeEventOut(Schema):
    action: ChangeAction
    actor: str
    comment: str
    created_at: datetime
    revision: int
    content_hash: str
    self_approved: bool
    """Approved by its author, who was the organisation's only member."""


class OfferedAction(Schema):
    action: ChangeAction
    refusal: str | None
    """Why the caller may not do it; null if they may."""


class _ChangeFields(Schema):
    id: UUID
    number: int
    title: str
    state: ChangeState
    author: str
    risk: Risk
    """The highest of any edit."""
    created_at: datetime
    updated_at: datetime


class ChangeSummary(_ChangeFields):
    hosts: list[ChangeHostSummary]


class ChangeDetail(_ChangeFields):
    description: str
    revision: int
    content_hash: str
    activation: Activation | None
    """The most disruptive of any edit."""
    hosts: list[ChangeHostDetail]
    events: list[ChangeEventOut]
    approvals: list[ChangeEventOut]
    """The approvals that stand: of these diffs, and since changes were last requested."""
    actions: list[OfferedAction]
    """What can be done in this state."""

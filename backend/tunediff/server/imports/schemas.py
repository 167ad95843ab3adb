from uuid import UUID

from tunediff.engine.model.base import Priority
from tunediff.engine.model.inputs import Input, NextCommand
from tunediff.server.platform.schemas import Schema


class FindingOutline(Schema):
    rule: str
    subject: str
    priority: Priority
    confirmed: bool
    title: str


class ImportPreview(Schema):
    hostname: str | None
    """The host that the inputs name, if any."""
    is_bundle: bool
    """It is an agent's bundle, so it has no `inputs`."""
    inputs: list[Input]
    findings: list[FindingOutline]
    next_commands: list[NextCommand]
    checks_run: int
    checks_skipped: int


class ImportReceipt(Schema):
    host_id: UUID
    bundle_id: UUID
    """Its report follows at `GET /bundles/{id}`."""
    duplicate: bool

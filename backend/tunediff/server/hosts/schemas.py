import re
from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import AfterValidator, Field, StringConstraints

from tunediff.engine.model.base import Priority
from tunediff.engine.model.findings import Series
from tunediff.engine.model.report import Capture, Check
from tunediff.server.platform.schemas import Name, Schema

ShortText = Annotated[str, StringConstraints(max_length=128)]


def _normalise_tag(text: str) -> str:
    tag = text.strip().lower()
    if not re.fullmatch(r"[^\W_][\w.:=/-]{0,62}", tag):
        raise ValueError(
            "a tag starts with a letter or digit, and has up to 63 letters, digits and . : = / _ -"
        )
    return tag


TagName = Annotated[str, AfterValidator(_normalise_tag)]


class HostTags(Schema):
    tags: Annotated[list[TagName], Field(max_length=32)]


class TagCount(Schema):
    name: str
    hosts: int


class EnrollRequest(Schema):
    token: ShortText
    hostname: Name
    machine_id: ShortText = ""
    agent_version: ShortText = ""


class Enrollment(Schema):
    host_id: UUID
    credential: str


class PriorityCounts(Schema):
    p0: int
    p1: int
    p2: int


class TopFinding(Schema):
    id: UUID
    rule: str
    priority: Priority
    title: str


class HostSummary(Schema):
    id: UUID
    hostname: str
    agent_version: str
    created_at: datetime
    last_seen_at: datetime | None
    """When its last bundle arrived."""
    observed_at: datetime | None
    """When its latest analysed capture ended. While null, zero counts mean "unknown"."""
    analysis_error: str | None
    """Why a newer capture could not be analysed."""
    services: list[str]
    tags: list[str]
    counts: PriorityCounts
    """Of open findings."""
    top_finding: TopFinding | None


class Analysis(Schema):
    bundle_id: UUID
    capture: Capture
    checks: list[Check]
    vitals: list[Series]


class HostDetail(HostSummary):
    analysis: Analysis | None


class FleetSummary(Schema):
    hosts: int
    unanalyzed_hosts: int
    hosts_by_worst: PriorityCounts
    """Hosts, by the priority of their worst open finding."""
    findings: PriorityCounts

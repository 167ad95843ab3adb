from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import Field, StringConstraints

from tunediff.server.integrations.kinds import IntegrationSettings
from tunediff.server.integrations.models import DeliveryPurpose, DeliveryState
from tunediff.server.platform.schemas import Name, Schema

Secret = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]


class IntegrationForm(Schema):
    name: Name
    settings: IntegrationSettings
    secret: Secret | None = Field(default=None, repr=False)
    """A token, a password, a signing key or Slack's address. Left out, the saved one stays."""


class IntegrationOut(Schema):
    id: UUID
    name: str
    settings: IntegrationSettings
    created_at: datetime


class IntegrationName(Schema):
    id: UUID
    name: str
    kind: str


class ConnectionTest(Schema):
    ok: bool
    message: str


class DeliveryOut(Schema):
    id: UUID
    integration: IntegrationName
    change_id: UUID | None
    purpose: DeliveryPurpose
    title: str
    state: DeliveryState
    created_at: datetime
    due_at: datetime
    """While it is waiting, the time of the next attempt."""
    sent_at: datetime | None
    attempts: int
    error: str | None
    """Why the last attempt failed."""
    reference: str | None
    """A ticket's key or number."""
    url: str | None

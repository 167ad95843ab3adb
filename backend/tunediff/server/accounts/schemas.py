from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import AfterValidator, Field, StringConstraints

from tunediff.server.accounts.models import Role, TokenKind
from tunediff.server.platform.schemas import Name, Schema


def _normalise_email(text: str) -> str:
    local, _, domain = text.partition("@")
    if not local or not domain or "@" in domain or " " in text:
        raise ValueError("must be an email address")
    return text.lower()


Email = Annotated[Name, AfterValidator(_normalise_email)]
NewPassword = Annotated[str, StringConstraints(min_length=12, max_length=256)]
Secret = Annotated[str, StringConstraints(max_length=256)]


class SetupStatus(Schema):
    required: bool


class SetupRequest(Schema):
    token: Secret
    name: Name
    email: Email
    password: NewPassword
    organisation: Name | None = None


class SignInRequest(Schema):
    email: Email
    password: Secret


class UserInfo(Schema):
    id: UUID
    name: str
    email: str


class OrganisationInfo(Schema):
    id: UUID
    name: str


class SessionInfo(Schema):
    user: UserInfo | None
    """Null for an API token that was made on the command line."""
    organisation: OrganisationInfo
    role: Role
    csrf_token: str | None
    """With a cookie, send it as `X-CSRF-Token` on every request but GET."""


class Member(Schema):
    id: UUID
    user: UserInfo
    role: Role
    created_at: datetime


class InvitationRequest(Schema):
    email: Email
    role: Role


class Invitation(Schema):
    id: UUID
    email: str
    role: Role
    created_at: datetime
    expires_at: datetime


class IssuedInvitation(Invitation):
    url: str
    """The link to pass on. It is shown only now."""


class InvitationToken(Schema):
    token: Secret


class InvitationPreview(Schema):
    email: str
    role: Role
    organisation: str


class AcceptInvitationRequest(InvitationToken):
    name: Name
    password: NewPassword


class TokenRequest(Schema):
    kind: Literal["enroll", "api"]
    name: Name
    role: Role = Role.ENGINEER
    """For an API token."""
    expires_in_days: Annotated[int, Field(ge=1, le=3650)] | None = None


class TokenInfo(Schema):
    id: UUID
    kind: TokenKind
    name: str
    role: Role | None
    host_id: UUID | None
    created_at: datetime
    expires_at: datetime | None
    last_used_at: datetime | None


class IssuedToken(TokenInfo):
    token: str
    """The secret. It is shown only now."""

from datetime import datetime
from enum import StrEnum
from uuid import UUID

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from tunediff.server.platform.models import OwnedRow, Row


class Role(StrEnum):
    """Each role can do all that the ones before it can."""

    VIEWER = "viewer"
    ENGINEER = "engineer"
    APPROVER = "approver"
    ADMIN = "admin"

    def includes(self, other: "Role") -> bool:
        order = list(Role)
        return order.index(self) >= order.index(other)


class TokenKind(StrEnum):
    SETUP = "setup"
    INVITE = "invite"
    SESSION = "session"
    API = "api"
    ENROLL = "enroll"
    AGENT = "agent"


class Organisation(Row):
    __tablename__ = "organisations"

    name: Mapped[str]


class User(Row):
    """Belongs to organisations through memberships, since one person can be in several."""

    __tablename__ = "users"

    email: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    password_hash: Mapped[str | None]


class Membership(OwnedRow):
    __tablename__ = "memberships"
    __table_args__ = (UniqueConstraint("organisation_id", "user_id"),)

    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    role: Mapped[Role]

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class Token(OwnedRow):
    """Any secret that the server hands out. Only its hash is kept."""

    __tablename__ = "tokens"
    __table_args__ = (Index(None, "organisation_id", "kind", "created_at"),)

    kind: Mapped[TokenKind]
    secret_hash: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    """For an invitation, the email address."""
    role: Mapped[Role | None]
    user_id: Mapped[UUID | None] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    """Who made it. A session or an API token acts as this user."""
    host_id: Mapped[UUID | None] = mapped_column(
        ForeignKey("hosts.id", ondelete="CASCADE"), index=True
    )
    expires_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]
    last_used_at: Mapped[datetime | None]

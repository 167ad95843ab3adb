from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from tunediff.engine.model.base import Risk
from tunediff.server.changes.workflow import ChangeAction, ChangeHostState, ChangeState
from tunediff.server.platform.models import OwnedRow, now


class Change(OwnedRow):
    __tablename__ = "changes"
    __table_args__ = (UniqueConstraint("organisation_id", "number"),)

    number: Mapped[int]
    title: Mapped[str]
    description: Mapped[str]
    state: Mapped[ChangeState] = mapped_column(default=ChangeState.DRAFT)
    author_id: Mapped[UUID | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    author: Mapped[str]
    """Names are copied, here and below, so that the record outlives an account."""
    updated_at: Mapped[datetime] = mapped_column(default=now)
    revision: Mapped[int] = mapped_column(default=1)
    """Which of its plans are current. The hash and the risk are theirs."""
    content_hash: Mapped[str]
    risk: Mapped[Risk]

    hosts: Mapped[list["ChangeHost"]] = relationship(
        order_by="ChangeHost.name, ChangeHost.host_id", lazy="selectin", passive_deletes=True
    )
    events: Mapped[list["ChangeEvent"]] = relationship(
        order_by="ChangeEvent.position", passive_deletes=True
    )


class _PartOfChange(OwnedRow):
    __abstract__ = True

    change_id: Mapped[UUID] = mapped_column(ForeignKey("changes.id", ondelete="CASCADE"))


class ChangeHost(_PartOfChange):
    """How far a change has got on one host, across revisions."""

    __tablename__ = "change_hosts"
    __table_args__ = (UniqueConstraint("change_id", "host_id"),)

    host_id: Mapped[UUID] = mapped_column(ForeignKey("hosts.id"), index=True)
    name: Mapped[str]
    state: Mapped[ChangeHostState] = mapped_column(default=ChangeHostState.PENDING)
    applied_at: Mapped[datetime | None]


class ChangePlan(_PartOfChange):
    """One revision's diffs for one host. It is never updated."""

    __tablename__ = "change_plans"
    __table_args__ = (UniqueConstraint("change_id", "revision", "host_id"),)

    revision: Mapped[int]
    host_id: Mapped[UUID] = mapped_column(ForeignKey("hosts.id"))
    bundle_id: Mapped[UUID] = mapped_column(ForeignKey("bundles.id"), index=True)
    """The bundle whose files the diffs are of. This reference pins it."""
    findings: Mapped[list[Any]]
    """The engine's findings, as they stood."""
    plan: Mapped[dict[str, Any]]


class ChangeEvent(_PartOfChange):
    """Who did what to which content. Events are only ever added."""

    __tablename__ = "change_events"
    __table_args__ = (UniqueConstraint("change_id", "position"),)

    position: Mapped[int]
    action: Mapped[ChangeAction]
    actor_id: Mapped[UUID | None] = mapped_column(ForeignKey("users.id", ondelete="SET NULL"))
    actor: Mapped[str]
    comment: Mapped[str]
    revision: Mapped[int]
    content_hash: Mapped[str]
    self_approved: Mapped[bool]

from datetime import datetime
from typing import Any
from uuid import UUID

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from tunediff.engine.compare.results import Verdict
from tunediff.engine.model.base import Risk
from tunediff.server.changes.workflow import OPEN, ChangeAction, ChangeHostState, ChangeState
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
    version: Mapped[int] = mapped_column(default=1)
    """Counts edits of its text and reviewers, so that one edit cannot overwrite another."""
    verdict: Mapped[Verdict | None]
    rolling_out: Mapped[bool] = mapped_column(default=False)
    """Agents are applying it or rolling it back, or wait for their window to do so."""

    hosts: Mapped[list["ChangeHost"]] = relationship(
        order_by="ChangeHost.name, ChangeHost.host_id",
        lazy="selectin",
        passive_deletes=True,
        # The change's lock covers its hosts, so taking it must read them afresh too.
        cascade="save-update, merge, refresh-expire",
    )
    events: Mapped[list["ChangeEvent"]] = relationship(
        order_by="ChangeEvent.position", passive_deletes=True
    )
    reviewers: Mapped[list["ChangeReviewer"]] = relationship(
        order_by="ChangeReviewer.name", cascade="all, delete-orphan", passive_deletes=True
    )

    @property
    def stale(self) -> bool:
        return self.state in OPEN and any(host.stale_paths for host in self.hosts)

    def hosts_in(self, state: ChangeHostState) -> list["ChangeHost"]:
        """Of those that have a diff."""
        return [host for host in self.hosts if host.has_diffs and host.state == state]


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
    rolled_back_at: Mapped[datetime | None]
    has_diffs: Mapped[bool] = mapped_column(default=True)
    stale_paths: Mapped[list[str]] = mapped_column(default=list)
    """The files that changed on the host after the diffs were made."""
    confirmed_at: Mapped[datetime | None]
    standing: Mapped[dict[str, Any] | None]
    """The files and live values in the last capture that was compared with the plan."""
    in_flight: Mapped[bool] = mapped_column(default=False)
    """Its agent is between the first step and the last, so a capture proves nothing."""
    in_doubt: Mapped[bool] = mapped_column(default=False)
    """Its agent is stuck or lost with the change unconfirmed, so the host may not keep it."""
    touched_at: Mapped[datetime | None]
    """When its agent last put the change in place or took it out."""


class ChangeReviewer(_PartOfChange):
    __tablename__ = "change_reviewers"
    __table_args__ = (UniqueConstraint("change_id", "user_id"),)

    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    name: Mapped[str]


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
    options: Mapped[dict[str, Any]]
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


class ChangeThread(_PartOfChange):
    """A conversation about one line of a diff, or about the whole change."""

    __tablename__ = "change_threads"
    __table_args__ = (Index(None, "change_id"),)

    revision: Mapped[int]
    diff_key: Mapped[str | None]
    """Which diff it is on. It outlives a revision that leaves that diff alone."""
    path: Mapped[str | None]
    side: Mapped[str | None]
    line: Mapped[int | None]
    line_text: Mapped[str | None]
    resolved_by: Mapped[str | None]

    comments: Mapped[list["ChangeComment"]] = relationship(
        order_by="ChangeComment.created_at", lazy="selectin", passive_deletes=True
    )


class ChangeComment(OwnedRow):
    __tablename__ = "change_comments"

    thread_id: Mapped[UUID] = mapped_column(
        ForeignKey("change_threads.id", ondelete="CASCADE"), index=True
    )
    author: Mapped[str]
    body: Mapped[str]


class ApprovalRule(OwnedRow):
    """One line of the policy: how many approvals a change of this tag and risk needs."""

    __tablename__ = "approval_rules"
    __table_args__ = (Index(None, "organisation_id"),)

    tag: Mapped[str | None]
    """None for every host."""
    min_risk: Mapped[Risk]
    approvals: Mapped[int]


class PreapprovalRule(OwnedRow):
    """Lets experiments apply edits on the hosts with a tag, with no person's approval."""

    __tablename__ = "preapproval_rules"
    __table_args__ = (UniqueConstraint("organisation_id", "tag"),)

    tag: Mapped[str]
    max_risk: Mapped[Risk]
    restarts: Mapped[bool]
    created_by: Mapped[str]

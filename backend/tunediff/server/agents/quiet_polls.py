"""Answering, with one query, a poll that says what the last one said and has no order waiting.

Nearly every poll is one. Anything else, a refusal too, is left to `polling`.
"""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from sqlalchemy import Connection, bindparam, exists, select, update

from tunediff.server.accounts.models import Token, TokenKind
from tunediff.server.accounts.tokens import hash_of
from tunediff.server.agents import polling
from tunediff.server.agents.models import AgentRecord, Order, OrderState
from tunediff.server.agents.schemas import Poll, PollAnswer
from tunediff.server.hosts.models import Host
from tunediff.server.platform.models import now

# Built once: building a statement costs more than running it.
_FIND = (
    select(
        Host.id.label("host_id"),
        Host.polled_at,
        Host.retired_at,
        Host.agent_version,
        AgentRecord.boot_id,
        AgentRecord.address,
        AgentRecord.poll_digest,
        AgentRecord.hurried_until,
    )
    .select_from(Token)
    .join(Host, Host.id == Token.host_id)
    .join(AgentRecord, AgentRecord.host_id == Token.host_id)
    .where(
        Token.secret_hash == bindparam("hash"),
        Token.kind == TokenKind.AGENT,
        Token.revoked_at.is_(None),
        Token.expires_at.is_(None),
        AgentRecord.next_token_id.is_(None),
        ~exists().where(
            Order.host_id == Token.host_id,
            Order.expires_at > bindparam("now"),
            Order.state == OrderState.WAITING,
        ),
    )
)
_NOTE_CONTACT = (
    update(Host)
    .where(Host.id == bindparam("host_id"))
    .values(polled_at=bindparam("now"), heard_at=bindparam("now"))
)


@dataclass(frozen=True)
class QuietAgent:
    """An agent whose credential is good, and for which the server has nothing."""

    host_id: UUID
    polled_at: datetime | None
    retired_at: datetime | None
    agent_version: str
    boot_id: str | None
    address: str | None
    poll_digest: str | None
    hurried_until: datetime | None
    pace: int

    def has_news(self, poll: Poll, address: str | None) -> bool:
        # Enrolling and analysing can change the boot and the version without a poll.
        known = (self.poll_digest, self.boot_id, self.agent_version)
        told = (polling.digest_of(poll), poll.boot_id, poll.agent_version)
        has_moved = address != self.address and self.is_contact_due()
        return bool(poll.reports) or known != told or has_moved

    def is_contact_due(self) -> bool:
        return polling.is_contact_due(self.polled_at, self.pace)

    def answer(self) -> PollAnswer:
        seconds = polling.seconds_for(self.hurried_until, self.pace)
        return PollAnswer(orders=[], poll_seconds=seconds, paused=self.retired_at is not None)


def find(connection: Connection, credential: str) -> QuietAgent | None:
    row = connection.execute(_FIND, {"hash": hash_of(credential), "now": now()}).first()
    if row is None:
        return None
    return QuietAgent(**row._mapping, pace=polling.PACE.seconds(connection))


def note_contact(connection: Connection, agent: QuietAgent) -> None:
    connection.execute(_NOTE_CONTACT, {"host_id": agent.host_id, "now": now()})

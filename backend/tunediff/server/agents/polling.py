"""Answering an agent's poll. Most polls only read, by indexed keys."""

import time
from datetime import timedelta

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from tunediff.server.agents import clones, credentials, orders
from tunediff.server.agents.models import AgentRecord, OrderState
from tunediff.server.agents.schemas import AgentOrder, Poll, PollAnswer
from tunediff.server.hosts.models import SILENT_AFTER, Host
from tunediff.server.platform.models import now

POLLS_A_SECOND = 100
FASTEST_SECONDS, SLOWEST_SECONDS = 10, 120


def seconds_between_polls(agents: int) -> int:
    return min(max(FASTEST_SECONDS, agents // POLLS_A_SECOND), SLOWEST_SECONDS)


class Pace:
    """Slows every agent as the fleet grows. Each process counts the fleet once a minute."""

    def __init__(self) -> None:
        self._seconds, self._stale_at = FASTEST_SECONDS, 0.0

    def seconds(self, db: Session) -> int:
        if time.monotonic() >= self._stale_at:
            self._stale_at = time.monotonic() + 60
            polling = select(func.count()).where(Host.polled_at > now() - SILENT_AFTER)
            self._seconds = seconds_between_polls(db.scalars(polling).one())
        return self._seconds


_pace = Pace()


def answer(db: Session, host: Host, poll: Poll, address: str | None) -> PollAnswer | None:
    """None for a clone, which is noted on the host and must be refused."""
    record = credentials.record_of(db, host)
    if clones.is_clone(host, record, poll):
        clones.remember(record, poll, address)
        return None
    seconds = _pace.seconds(db)
    _note_contact(host, record, poll, address, timedelta(seconds=max(60, 3 * seconds)))
    credentials.finish_rotation(db, record)
    for report in poll.reports:
        orders.take_report(db, host, report)
    waiting = db.scalars(orders.open_orders(host.id).filter_by(state=OrderState.WAITING))
    return PollAnswer(
        orders=[AgentOrder.model_validate(o) for o in waiting if o.kind in poll.accepts],
        poll_seconds=seconds,
        paused=host.retired_at is not None,
    )


def _note_contact(
    host: Host, record: AgentRecord, poll: Poll, address: str | None, step: timedelta
) -> None:
    """Setting a column to the value that it has writes nothing."""
    is_new_boot = record.boot_id != poll.boot_id
    if is_new_boot:
        record.boot_id, record.booted_at = poll.boot_id, clones.booted_at(poll)
    if is_new_boot or host.polled_at is None or now() - host.polled_at > step:
        host.polled_at, record.address = now(), address
    host.agent_version = poll.agent_version
    record.arch, record.waiting_bundles = poll.arch, poll.waiting_bundles
    record.uid = min(poll.uid, 2**31 - 1)  # The column is a signed 32-bit integer.

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.engine.model.report import Report
from tunediff.server.accounts.members import APPROVER_LOST
from tunediff.server.accounts.models import Membership
from tunediff.server.bundles.models import Bundle
from tunediff.server.bundles.service import HOST_ANALYSED
from tunediff.server.changes.models import Change, ChangeHost
from tunediff.server.changes.plans import watch_later
from tunediff.server.changes.policy import reassess_all
from tunediff.server.changes.review import WITHDRAW
from tunediff.server.changes.workflow import OPEN, ChangeHostState, ChangeState
from tunediff.server.hosts.models import Host
from tunediff.server.hosts.tags import TAGS_CHANGED
from tunediff.server.jobs.service import enqueue


@HOST_ANALYSED.listen
def watch_changes(db: Session, host: Host, _bundle: Bundle, _report: Report) -> None:
    watched = (
        select(Change)
        .join(ChangeHost)
        .where(ChangeHost.host_id == host.id, ChangeHost.has_diffs)
        .where(ChangeHost.state != ChangeHostState.ROLLED_BACK)
        .where(
            Change.state.in_([*OPEN, ChangeState.APPLIED])
            | ((Change.state == ChangeState.VERIFIED) & ChangeHost.confirmed_at.is_(None))
        )
    )
    for change in db.scalars(watched).all():
        watch_later(db, change, host.id)


@TAGS_CHANGED.listen
def apply_policy(db: Session, host: Host) -> None:
    reassess_all(db, host.organisation_id, host.id)


@APPROVER_LOST.listen
def withdraw_approvals(db: Session, member: Membership) -> None:
    # In a job: the caller holds the organisation's lock, which the holder of a change's may want.
    enqueue(db, member.organisation_id, WITHDRAW, user_id=str(member.user_id))

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.server.bundles.service import BUNDLE_ANALYSED
from tunediff.server.changes.history import CHANGE_EVENT
from tunediff.server.changes.models import Change, ChangeEvent
from tunediff.server.changes.workflow import ChangeAction
from tunediff.server.hosts.models import Host
from tunediff.server.jobs.service import enqueue
from tunediff.server.loadtests.captures import pin_bundles
from tunediff.server.loadtests.models import LoadTest
from tunediff.server.loadtests.verdicts import JUDGE, judge

_ON_HOSTS = (ChangeAction.MARK_APPLIED, ChangeAction.MARK_ROLLED_BACK)
_REWRITES = (ChangeAction.REVISE, ChangeAction.REGENERATE)


@BUNDLE_ANALYSED.listen
def pin_evidence(db: Session, host: Host) -> None:
    pin_bundles(db, host)


@CHANGE_EVENT.listen
def judge_again(db: Session, change: Change, event: ChangeEvent) -> None:
    """A verdict also depends on the change's diffs, and on what its hosts had during the runs."""
    if event.action not in _ON_HOSTS + _REWRITES:
        return
    if change.verdict:
        judge(db, change)
    if event.action in _ON_HOSTS:
        others = select(LoadTest.change_id).where(
            LoadTest.host_id.in_([host.host_id for host in change.hosts]),
            LoadTest.change_id != change.id,
        )
        # In jobs, because two requests that each lock a second change can deadlock.
        for change_id in db.scalars(others.distinct()).all():
            enqueue(db, change.organisation_id, JUDGE, change_id=str(change_id))

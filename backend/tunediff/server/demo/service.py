"""Loading and removing the demo. Its bundles take the same path as an agent's."""

from datetime import datetime, timedelta
from uuid import UUID

from sqlalchemy import delete, exists, func, select
from sqlalchemy.orm import Session

from tunediff.engine.analysis import inspect_bundle
from tunediff.server.accounts.models import Organisation
from tunediff.server.bundles import service as bundles
from tunediff.server.bundles.models import Bundle
from tunediff.server.changes.models import Change, ChangeHost, ChangePlan
from tunediff.server.demo import story
from tunediff.server.findings.models import Finding
from tunediff.server.hosts.models import Host, HostTag
from tunediff.server.jobs.models import Job
from tunediff.server.loadtests.models import LoadTest, LoadTestFile
from tunediff.server.platform.database import lock, lock_to_delete
from tunediff.server.platform.errors import ConflictError
from tunediff.server.platform.models import now

MAKE_CHANGE = "demo.make-change"
TUNED_AGO = timedelta(minutes=20)
"""How long before loading the tuned host's story starts."""


def count_hosts(db: Session, organisation_id: UUID) -> int:
    hosts = select(func.count()).select_from(Host)
    return db.scalars(hosts.filter_by(organisation_id=organisation_id, is_demo=True)).one()


def load(db: Session, organisation_id: UUID) -> None:
    """Does nothing if it is loaded already. Its changes follow as the analyses finish."""
    lock(db, db.get_one(Organisation, organisation_id))
    if count_hosts(db, organisation_id):
        return
    owner = {"organisation_id": organisation_id}
    namesakes = select(Host.hostname).filter_by(**owner, machine_id=story.TAG)
    if taken := db.scalar(namesakes.where(Host.hostname.in_(story.HOSTS)).limit(1)):
        raise ConflictError(f"The demo cannot be loaded: a real host is called {taken}.")
    for hostname, part in story.HOSTS.items():
        host = Host(
            **owner,
            hostname=hostname,
            machine_id=story.TAG,
            agent_version="",
            is_demo=True,
            tag_rows=[HostTag(**owner, name=name) for name in (story.TAG, part.tag)],
        )
        db.add(host)
        db.flush()
        age = TUNED_AGO if part.change == "proven" else timedelta(minutes=1)
        upload(db, host, part.recording, now() - age)


def upload(db: Session, host: Host, recording: str, started_at: datetime) -> None:
    data = story.replayed(recording, host.hostname, started_at)
    bundles.store(db, host, inspect_bundle(data), data)


def remove(db: Session, organisation_id: UUID) -> None:
    """A change that also covers real hosts stays, without the demo's."""
    is_demo = (Host.organisation_id == organisation_id) & Host.is_demo
    covering = select(ChangeHost.change_id).join(Host, Host.id == ChangeHost.host_id).where(is_demo)
    # Changes before hosts, as everywhere. Then again, for any that was made during the wait.
    lock_to_delete(db, Change, Change.id.in_(covering))
    hosts = lock_to_delete(db, Host, is_demo)
    changes = lock_to_delete(db, Change, Change.id.in_(covering))
    files = db.scalars(select(LoadTest.file_id).where(LoadTest.host_id.in_(hosts))).all()
    captures = db.scalars(select(Bundle.id).where(Bundle.host_id.in_(hosts))).all()
    # These refer to bundles or hosts without a cascade, which is how they pin them.
    for model in (LoadTest, ChangePlan, ChangeHost, Finding):
        db.execute(delete(model).where(model.host_id.in_(hosts)))
    db.execute(delete(LoadTestFile).where(LoadTestFile.id.in_(files)))
    emptied = ~exists().where(ChangeHost.change_id == Change.id)
    db.execute(delete(Change).where(Change.id.in_(changes), emptied))
    db.execute(delete(Host).where(Host.id.in_(hosts)))
    # Last, because a worker takes its job's row last, and the other order can deadlock.
    _drop_jobs(db, organisation_id, {str(key) for key in (*hosts, *captures)})


def _drop_jobs(db: Session, organisation_id: UUID, ids: set[str]) -> None:
    """A job that is under way would otherwise fail on the missing rows, and wait for a retry."""
    jobs = db.execute(select(Job.id, Job.payload).filter_by(organisation_id=organisation_id))
    moot = [key for key, payload in jobs if ids & set(map(str, payload.values()))]
    db.execute(delete(Job).where(Job.id.in_(moot)))

"""Storing and deleting load-test results."""

import hashlib
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.engine.formats.loadtests import LoadTestRun
from tunediff.server.accounts.auth import Principal
from tunediff.server.changes.models import Change
from tunediff.server.hosts.models import Host
from tunediff.server.loadtests.models import LoadTest, LoadTestFile, LoadTestPhase
from tunediff.server.loadtests.schemas import LoadTestOut
from tunediff.server.platform.database import lock
from tunediff.server.platform.errors import ConflictError, InvalidError
from tunediff.server.platform.models import now

MAX_RUNS_PER_FILE = 100

ORDER = (LoadTest.created_at, LoadTest.position, LoadTest.id)


@dataclass(frozen=True)
class ResultFile:
    name: str
    data: bytes
    runs: tuple[LoadTestRun, ...]


def store(
    db: Session,
    caller: Principal,
    host: Host,
    result: ResultFile,
    phase: LoadTestPhase,
    change: Change | None,
) -> list[LoadTest]:
    count = len(result.runs)
    if count > MAX_RUNS_PER_FILE:
        raise InvalidError(f"The file holds {count:,} runs, and the limit is {MAX_RUNS_PER_FILE}.")
    if change and all(covered.host_id != host.id for covered in change.hosts):
        raise InvalidError(f"Change #{change.number} does not cover {host.hostname}.")
    lock(db, host)
    digest = hashlib.sha256(result.data).hexdigest()
    _refuse_repeat(db, host, change, digest)
    shared = {"organisation_id": host.organisation_id, "created_at": now()}
    file = LoadTestFile(**shared, name=result.name, sha256=digest, data=result.data)
    tests = [
        LoadTest(
            **shared,
            host_id=host.id,
            change=change,
            phase=phase,
            name=result.name if count == 1 else f"{result.name}, run {position}",
            uploaded_by=caller.name,
            file=file,
            position=position,
            run=run.model_dump(mode="json"),
        )
        for position, run in enumerate(result.runs, start=1)
    ]
    db.add_all(tests)
    db.flush()
    return tests


def _refuse_repeat(db: Session, host: Host, change: Change | None, digest: str) -> None:
    """A run must not count twice, but it can be one change's after and the next one's before."""
    same = select(LoadTest).filter_by(host_id=host.id, change_id=change.id if change else None)
    earlier = db.scalar(same.join(LoadTestFile).where(LoadTestFile.sha256 == digest).limit(1))
    if earlier:
        raise ConflictError(
            f"This result is already stored as the {earlier.phase} run “{earlier.name}”.",
            code="duplicate",
        )


def delete(db: Session, test: LoadTest) -> None:
    lock(db, db.get_one(Host, test.host_id))
    file = db.scalar(select(LoadTestFile).filter_by(id=test.file_id))
    db.delete(test)
    db.flush()
    if file and not db.scalar(select(LoadTest.id).filter_by(file_id=file.id).limit(1)):
        db.delete(file)


def latest_of_change(db: Session, change_id: UUID) -> dict[tuple[UUID, LoadTestPhase], LoadTestOut]:
    """The newest run for each host and phase."""
    tests = db.scalars(select(LoadTest).filter_by(change_id=change_id).order_by(*ORDER))
    return {(test.host_id, test.phase): show(test) for test in tests}


def show(test: LoadTest) -> LoadTestOut:
    return LoadTestOut(
        id=test.id,
        host_id=test.host_id,
        change_id=test.change_id,
        change_number=test.change.number if test.change else None,
        phase=test.phase,
        name=test.name,
        uploaded_by=test.uploaded_by,
        created_at=test.created_at,
        run=LoadTestRun.model_validate(test.run),
    )

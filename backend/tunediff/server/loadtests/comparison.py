"""Compares stored runs, with what the server knows of their host."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.engine.compare import DEFAULT_MARGIN, Verdict, compare
from tunediff.engine.compare.evidence import host_evidence
from tunediff.engine.compare.results import Mismatch
from tunediff.engine.formats.loadtests import LoadTestRun
from tunediff.engine.model.findings import Finding
from tunediff.server.changes.models import Change, ChangeHost, ChangePlan
from tunediff.server.loadtests.captures import overlaps_of
from tunediff.server.loadtests.models import LoadTest
from tunediff.server.loadtests.schemas import AppliedChange, LoadTestComparison

Tests = Sequence[LoadTest]


def compare_tests(
    db: Session, before: Tests, after: Tests, *, margin: float = DEFAULT_MARGIN
) -> LoadTestComparison:
    """When the after runs belong to one change, its findings are the evidence that is shown."""
    old, new = ([LoadTestRun.model_validate(test.run) for test in side] for side in (before, after))
    result = compare(old, new, margin=margin)
    host_id = after[0].host_id
    change = after[0].change if len({test.change_id for test in after}) == 1 else None
    times = [test.ended_at or test.created_at for test in (*before, *after)]
    applied = [
        c for c in applied_changes(db, host_id) if len({_in_effect(c, time) for time in times}) > 1
    ]
    between = [other for other in applied if not change or other.id != change.id]
    doubt = _doubt(change, after, between) if change else None
    if doubt and result.verdict == Verdict.IMPROVED:
        # A loss still stands, because the host is worse whichever change did it.
        summary = f"Inconclusive: there is a gain, but {doubt}."
        result = result.model_copy(update={"verdict": Verdict.INCONCLUSIVE, "summary": summary})
    notes = [Mismatch(text=text, blocks=False) for text in _notes(before, after, between)]
    captured = [
        [
            found
            for test in sorted(side, key=lambda t: t.ended_at or t.created_at)
            for found in overlaps_of(db, test)
        ]
        for side in (before, after)
    ]
    return LoadTestComparison(
        **dict(result) | {"mismatches": (*result.mismatches, *notes)},
        before_ids=[test.id for test in before],
        after_ids=[test.id for test in after],
        changes_between=between,
        evidence=host_evidence(_findings_of(db, change, host_id) if change else [], *captured),
    )


def _doubt(change: Change, after: Tests, between: Sequence[AppliedChange]) -> str | None:
    """Why a gain may not be this change's."""
    if between:
        return "another change may be its cause"
    if not any(host.has_diffs for host in change.hosts if host.host_id == after[0].host_id):
        return "this change has no diff for the host"
    written = next((e for e in change.events if e.content_hash == change.content_hash), None)
    if written and written.revision > 1 and any(t.created_at < written.created_at for t in after):
        return f"some runs after are older than the diffs of revision {written.revision}"
    return None


def _in_effect(change: AppliedChange, time: datetime) -> bool:
    return change.applied_at < time and not (change.rolled_back_at and change.rolled_back_at < time)


def applied_changes(db: Session, host_id: UUID) -> list[AppliedChange]:
    """The oldest first."""
    rows = db.execute(
        select(
            Change.id, Change.number, Change.title, ChangeHost.applied_at, ChangeHost.rolled_back_at
        )
        .join(ChangeHost, ChangeHost.change_id == Change.id)
        .where(ChangeHost.host_id == host_id, ChangeHost.applied_at.is_not(None))
        .order_by(ChangeHost.applied_at)
    )
    return [AppliedChange.model_validate(row) for row in rows]


def _findings_of(db: Session, change: Change, host_id: UUID) -> list[Finding]:
    """What the change set out to fix on this host."""
    key = {"change_id": change.id, "revision": change.revision, "host_id": host_id}
    found = db.scalar(select(ChangePlan.findings).filter_by(**key))
    return [Finding.model_validate(finding) for finding in found or ()]


def _notes(before: Tests, after: Tests, between: Sequence[AppliedChange]) -> Iterator[str]:
    if len({test.host_id for test in (*before, *after)}) > 1:
        yield "The runs were on different hosts."
    if {test.id for test in before} & {test.id for test in after}:
        yield "A run is on both sides, which makes them look alike."
    if between:
        numbers = ", ".join(f"#{other.number}" for other in between)
        yield f"Changes applied or rolled back between these runs may be the cause: {numbers}."

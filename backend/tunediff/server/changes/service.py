"""Creating changes, and reading them back."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from tunediff.engine.model.findings import Finding
from tunediff.engine.model.plan import Plan
from tunediff.server.accounts.auth import Principal
from tunediff.server.accounts.models import Organisation
from tunediff.server.changes import content, review
from tunediff.server.changes.models import Change, ChangeHost, ChangePlan
from tunediff.server.changes.planning import plan_findings
from tunediff.server.changes.schemas import (
    ChangeDetail,
    ChangeEventOut,
    ChangeHostDetail,
    ChangeHostSummary,
    ChangeSummary,
    NewChange,
    OfferedAction,
)
from tunediff.server.changes.workflow import TRANSITIONS, ChangeAction
from tunediff.server.platform.database import lock


def create(db: Session, caller: Principal, request: NewChange) -> Change:
    planned = plan_findings(db, caller.organisation_id, request.finding_ids)
    plans = {each.host.id: each.plan for each in planned}
    owner = {"organisation_id": caller.organisation_id}
    change = Change(
        **owner,
        number=_next_number(db, caller),
        title=" ".join(request.title.split())
        or content.default_title(plans.values(), [each.host.hostname for each in planned]),
        description=request.description,
        author_id=caller.user_id,
        author=caller.name,
        content_hash=content.content_hash(plans),
        risk=content.highest_risk(plans.values()),
        hosts=[ChangeHost(**owner, host_id=p.host.id, name=p.host.hostname) for p in planned],
    )
    db.add(change)
    db.flush()
    db.add_all(
        ChangePlan(
            **owner,
            change_id=change.id,
            revision=change.revision,
            host_id=each.host.id,
            bundle_id=each.bundle_id,
            findings=[finding.model_dump(mode="json") for finding in each.findings],
            plan=each.plan.model_dump(mode="json"),
        )
        for each in planned
    )
    review.record(change, caller, ChangeAction.CREATE)
    db.flush()
    db.refresh(change)
    return change


def _next_number(db: Session, caller: Principal) -> int:
    lock(db, db.get_one(Organisation, caller.organisation_id))
    last = select(func.max(Change.number)).where(Change.organisation_id == caller.organisation_id)
    return (db.scalar(last) or 0) + 1


def summarise(change: Change) -> ChangeSummary:
    return ChangeSummary(
        id=change.id,
        number=change.number,
        title=change.title,
        state=change.state,
        author=change.author,
        risk=change.risk,
        created_at=change.created_at,
        updated_at=change.updated_at,
        hosts=[_summarise_host(host) for host in change.hosts],
    )


def describe(db: Session, change: Change, caller: Principal) -> ChangeDetail:
    hosts = describe_hosts(db, change)
    return ChangeDetail(
        **summarise(change).model_dump(exclude={"hosts"}),
        description=change.description,
        revision=change.revision,
        content_hash=change.content_hash,
        activation=content.hardest_activation(host.plan for host in hosts),
        hosts=hosts,
        events=[ChangeEventOut.model_validate(event) for event in change.events],
        approvals=[ChangeEventOut.model_validate(e) for e in review.standing_approvals(change)],
        actions=[
            OfferedAction(action=action, refusal=review.refusal(db, change, caller, action))
            for action, transition in TRANSITIONS.items()
            if change.state in transition.sources
        ],
    )


def describe_hosts(db: Session, change: Change) -> list[ChangeHostDetail]:
    current = select(ChangePlan).filter_by(change_id=change.id, revision=change.revision)
    stored = {row.host_id: row for row in db.scalars(current)}
    return [_describe_host(change, host, stored[host.host_id]) for host in change.hosts]


def _describe_host(change: Change, host: ChangeHost, stored: ChangePlan) -> ChangeHostDetail:
    plan = Plan.model_validate(stored.plan)
    return ChangeHostDetail(
        **_summarise_host(host).model_dump(),
        bundle_id=stored.bundle_id,
        findings=[Finding.model_validate(finding) for finding in stored.findings],
        plan=plan,
        runbook=content.runbook(plan, content.patch_name(change.number, host.name)),
    )


def _summarise_host(host: ChangeHost) -> ChangeHostSummary:
    return ChangeHostSummary(
        id=host.host_id, name=host.name, state=host.state, applied_at=host.applied_at
    )

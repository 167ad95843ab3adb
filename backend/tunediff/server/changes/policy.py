"""How many approvals a change needs, by its hosts' tags and its risk, and when it needs none."""

from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.engine.model.base import Activation, Risk
from tunediff.server.audit.service import Actor
from tunediff.server.changes import content
from tunediff.server.changes.history import announce, record, standing_approvals, was_sent_back
from tunediff.server.changes.models import ApprovalRule, Change, ChangeEvent, PreapprovalRule
from tunediff.server.changes.plans import plans_of
from tunediff.server.changes.workflow import SUBMITTED, ChangeAction, ChangeState
from tunediff.server.hosts.models import HostTag
from tunediff.server.hosts.tags import tags_of
from tunediff.server.jobs.service import enqueue
from tunediff.server.platform.database import lock
from tunediff.server.platform.signals import Signal

REASSESS = "changes.reassess"

POLICY_APPLIED = Signal[[Session, Change]]()
"""A new rule or tag has approved the change, or put it back in review."""

_RISKS = list(Risk)


def approvals_needed(db: Session, change: Change) -> int:
    """The strictest rule that fits decides, and no change needs fewer than one."""
    tags = tags_of(db, [host.host_id for host in change.hosts])
    rules = db.scalars(select(ApprovalRule).filter_by(organisation_id=change.organisation_id))
    return max(
        (
            rule.approvals
            for rule in rules
            if (rule.tag is None or rule.tag in tags)
            and _RISKS.index(change.risk) >= _RISKS.index(rule.min_risk)
        ),
        default=1,
    )


def is_approved_by_people(db: Session, change: Change) -> bool:
    return len(standing_approvals(change)) >= approvals_needed(db, change)


def is_approved(db: Session, change: Change) -> bool:
    """Of its present diffs, under the present policy, whatever has become of the change."""
    return is_approved_by_people(db, change) or standing_preapproval(db, change) is not None


def standing_preapproval(db: Session, change: Change) -> ChangeEvent | None:
    """It lapses with the rule or the tag that it rests on."""
    given = [
        event
        for event in change.events
        if event.action == ChangeAction.PREAPPROVE and event.content_hash == change.content_hash
    ]
    holds = given and isinstance(preapproving_rule(db, change), PreapprovalRule)
    return given[-1] if holds else None


def preapproving_rule(db: Session, change: Change) -> PreapprovalRule | str:
    """The rule that covers every host and every edit of the change, or else why none does."""
    if was_sent_back(change):
        return "A reviewer sent this change back."
    if (needed := approvals_needed(db, change)) > 1:
        return f"The policy asks for {needed} approvals of this change."
    plans = plans_of(db, change).values()
    edits = content.edits_of(plans)
    if not edits:
        return "This change has no diffs."
    for edit in edits:
        if edit.trade_off or edit.effect is None or edit.effect.export_only:
            return f"No policy can approve {edit.setting}, because no agent may apply it."
    rules = select(PreapprovalRule).filter_by(organisation_id=change.organisation_id)
    restarts = content.hardest_activation(plans) not in (Activation.LIVE, Activation.RELOAD)
    refusal = "No pre-approval rule names a tag that every host of this change has."
    for rule in db.scalars(rules.order_by(PreapprovalRule.tag)).all():
        tagged = select(HostTag.host_id).filter_by(
            organisation_id=change.organisation_id, name=rule.tag
        )
        if not {host.host_id for host in change.hosts} <= set(db.scalars(tagged)):
            continue
        if _RISKS.index(change.risk) > _RISKS.index(rule.max_risk):
            refusal = (
                f"Its risk is {change.risk}, and the rule for {rule.tag} ends at {rule.max_risk}."
            )
        elif restarts and not rule.restarts:
            refusal = f"It needs a restart, which the rule for {rule.tag} does not cover."
        else:
            return rule
    return refusal


def reassess(db: Session, change: Change) -> None:
    """A submitted change is approved for exactly as long as it has the approvals that it needs."""
    if change.state in SUBMITTED:
        change.state = ChangeState.APPROVED if is_approved(db, change) else ChangeState.IN_REVIEW


def log_and_reassess(
    db: Session, change: Change, actor: Actor, action: ChangeAction, comment: str = ""
) -> None:
    """For an event that bears on approval: listeners must see the state that it leads to."""
    event = record(change, actor, action, comment)
    reassess(db, change)
    announce(db, change, actor, event)


def reassess_all(db: Session, organisation_id: UUID, host_id: UUID | None = None) -> None:
    """After the policy, or one host's tags, changed."""
    db.flush()
    submitted = select(Change).filter_by(organisation_id=organisation_id)
    submitted = submitted.where(Change.state.in_(SUBMITTED)).order_by(Change.number)
    if host_id:
        submitted = submitted.where(Change.hosts.any(host_id=host_id))
    for change in db.scalars(submitted).all():
        if host_id and not _try_lock(db, change):
            # The caller holds the host's lock, for which a rollout of this change may be waiting.
            enqueue(db, organisation_id, REASSESS, change_id=str(change.id))
        else:
            follow_policy(db, change)


def follow_policy(db: Session, change: Change) -> None:
    lock(db, change)
    before = change.state
    reassess(db, change)
    if change.state != before:
        POLICY_APPLIED.send(db, change)


def _try_lock(db: Session, change: Change) -> bool:
    free = select(Change.id).filter_by(id=change.id)
    return db.scalar(free.with_for_update(key_share=True, skip_locked=True)) is not None

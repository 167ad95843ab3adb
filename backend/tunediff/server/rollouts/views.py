"""Rollouts as the API shows them."""

from datetime import datetime

from sqlalchemy.orm import Session

from tunediff.engine.model.plan import Plan
from tunediff.server.changes import policy
from tunediff.server.changes.models import Change
from tunediff.server.changes.plans import plans_of
from tunediff.server.platform.models import now
from tunediff.server.rollouts import dispatch, readiness, service
from tunediff.server.rollouts.models import Attempt, AttemptState, Rollout
from tunediff.server.rollouts.protocol import status_in
from tunediff.server.rollouts.schemas import (
    AttemptOut,
    RolloutCandidate,
    RolloutOut,
    RolloutPreview,
)


def preview(db: Session, change: Change) -> RolloutPreview:
    plans = plans_of(db, change)
    by_policy = policy.is_approved(db, change) and not policy.is_approved_by_people(db, change)
    hosts = []
    for entry, host in readiness.hosts_lacking(db, change):
        status = status_in(readiness.record_of(db, host.id))
        hosts.append(
            RolloutCandidate(
                host_id=host.id,
                name=entry.name,
                obstacle=readiness.obstacle(db, host, plans[host.id], preapproved=by_policy),
                disruptions=readiness.disruptions(plans[host.id]),
                max_soak_seconds=readiness.longest_soak(status) if status else None,
            )
        )
    return RolloutPreview(
        content_hash=change.content_hash, refusal=service.refusal(db, change), hosts=hosts
    )


def describe(db: Session, rollout: Rollout) -> RolloutOut:
    plans = plans_of(db, db.get_one(Change, rollout.change_id), rollout.revision)
    own = {name: getattr(rollout, name) for name in RolloutOut.model_fields}
    attempts = [_describe_attempt(rollout, each, plans[each.host_id]) for each in rollout.attempts]
    return RolloutOut.model_validate({**own, "attempts": attempts})


def _describe_attempt(rollout: Rollout, attempt: Attempt, plan: Plan) -> AttemptOut:
    waits = attempt.state == AttemptState.WAITING
    derived = {
        "request": attempt.request and attempt.request.value,
        "values": attempt.readings,
        "disruptions": readiness.disruptions(plan),
        "confirm_in_seconds": _seconds_until(dispatch.soak_ends_at(rollout, attempt)),
        "revert_in_seconds": _seconds_until(attempt.revert_at if waits else None),
    }
    own = {name: getattr(attempt, name) for name in AttemptOut.model_fields.keys() - derived}
    return AttemptOut.model_validate(own | derived)


def _seconds_until(moment: datetime | None) -> float | None:
    """Not a time of day, because a browser's clock may be wrong."""
    return max(0.0, (moment - now()).total_seconds()) if moment else None

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Response
from sqlalchemy import select
from sqlalchemy.orm import Session

from tunediff.server.accounts.auth import Approver, Engineer, Principal, Viewer
from tunediff.server.changes import content, review, service
from tunediff.server.changes.models import Change, ChangeHost
from tunediff.server.changes.schemas import (
    ChangeDetail,
    ChangeNote,
    ChangeSummary,
    ChangeVerdict,
    NewChange,
)
from tunediff.server.changes.workflow import ChangeAction, ChangeState
from tunediff.server.platform.database import get_owned
from tunediff.server.platform.dependencies import Db
from tunediff.server.platform.downloads import download, file_of
from tunediff.server.platform.errors import InvalidError, NotFoundError
from tunediff.server.platform.paging import Page, Paging, paginate

DIFF = "text/x-diff"

router = APIRouter(prefix="/changes", tags=["changes"])


@router.post("", status_code=201)
def create_change(request: NewChange, caller: Engineer, db: Db) -> ChangeDetail:
    """Write the findings' fixes as diffs. Answers 422 when none of them can become a diff."""
    return service.describe(db, service.create(db, caller, request), caller)


@router.get("")
def list_changes(
    caller: Viewer,
    page: Paging,
    db: Db,
    host_id: UUID | None = None,
    state: Annotated[list[ChangeState] | None, Query()] = None,
) -> Page[ChangeSummary]:
    """The newest first. Repeat `state` to ask for several."""
    changes = select(Change).filter_by(organisation_id=caller.organisation_id)
    if host_id:
        changes = changes.where(Change.hosts.any(ChangeHost.host_id == host_id))
    if state:
        changes = changes.where(Change.state.in_(state))
    return paginate(db, changes, page, by=[Change.number], descending=True, show=service.summarise)


@router.get("/{change_id}")
def get_change(change_id: UUID, caller: Viewer, db: Db) -> ChangeDetail:
    return service.describe(db, get_owned(db, Change, caller.organisation_id, change_id), caller)


@router.get("/{change_id}/patch", response_class=Response, responses={200: file_of(DIFF)})
def download_patch(
    change_id: UUID, caller: Viewer, db: Db, host_id: UUID | None = None
) -> Response:
    """One host's diffs, for `patch -p1` from `/`. A change of several hosts needs `host_id`."""
    change = get_owned(db, Change, caller.organisation_id, change_id)
    hosts = [host for host in service.describe_hosts(db, change) if host_id in (None, host.id)]
    if len(hosts) > 1:
        raise InvalidError(f"Each of these {len(hosts)} hosts has its own patch. Pass host_id.")
    if not hosts or not hosts[0].plan.changes:
        raise NotFoundError(f"Change #{change.number} has no diffs for the host {host_id}.")
    name = content.patch_name(change.number, hosts[0].name)
    return download(content.patch(hosts[0].plan), DIFF, name)


@router.post("/{change_id}/request-review")
def request_review(
    change_id: UUID, caller: Engineer, db: Db, note: ChangeNote | None = None
) -> ChangeDetail:
    return _act(db, caller, change_id, ChangeAction.REQUEST_REVIEW, note)


@router.post("/{change_id}/approve")
def approve_change(
    change_id: UUID, verdict: ChangeVerdict, caller: Approver, db: Db
) -> ChangeDetail:
    """Its author cannot, unless they are the organisation's only member."""
    return _act(db, caller, change_id, ChangeAction.APPROVE, verdict)


@router.post("/{change_id}/request-changes")
def request_changes(
    change_id: UUID, verdict: ChangeVerdict, caller: Approver, db: Db
) -> ChangeDetail:
    """Needs a comment, and withdraws any approval."""
    return _act(db, caller, change_id, ChangeAction.REQUEST_CHANGES, verdict)


@router.post("/{change_id}/mark-applied")
def mark_applied(
    change_id: UUID, caller: Engineer, db: Db, note: ChangeNote | None = None
) -> ChangeDetail:
    """Record that an approved change was applied to all of its hosts."""
    return _act(db, caller, change_id, ChangeAction.MARK_APPLIED, note)


@router.post("/{change_id}/close")
def close_change(
    change_id: UUID, caller: Engineer, db: Db, note: ChangeNote | None = None
) -> ChangeDetail:
    return _act(db, caller, change_id, ChangeAction.CLOSE, note)


def _act(
    db: Session,
    caller: Principal,
    change_id: UUID,
    action: ChangeAction,
    note: ChangeNote | ChangeVerdict | None,
) -> ChangeDetail:
    change = get_owned(db, Change, caller.organisation_id, change_id)
    note = note or ChangeNote()
    review.act(db, change, caller, action, comment=note.comment, seen_hash=note.content_hash)
    return service.describe(db, change, caller)

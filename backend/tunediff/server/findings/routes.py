from uuid import UUID

from fastapi import APIRouter
from sqlalchemy import select

from tunediff.engine.analysis import RuleInfo, rule_catalogue
from tunediff.server.accounts.auth import Viewer
from tunediff.server.findings import service
from tunediff.server.findings.models import Finding, FindingState
from tunediff.server.findings.schemas import TrackedFinding
from tunediff.server.hosts.models import Host
from tunediff.server.platform.database import get_owned
from tunediff.server.platform.dependencies import Db
from tunediff.server.platform.paging import Page, Paging, paginate

router = APIRouter(tags=["findings"])


@router.get("/hosts/{host_id}/findings")
def list_findings(
    host_id: UUID, caller: Viewer, page: Paging, db: Db, state: FindingState = FindingState.OPEN
) -> Page[TrackedFinding]:
    """Open findings in rank order, or resolved ones with the latest first."""
    host = get_owned(db, Host, caller.organisation_id, host_id)
    findings = select(Finding).filter_by(host_id=host.id, state=state)
    resolved = state == FindingState.RESOLVED
    order = (Finding.resolved_at if resolved else Finding.rank, Finding.id)
    return paginate(db, findings, page, by=order, descending=resolved, show=service.show)


@router.get("/findings/{finding_id}")
def get_finding(finding_id: UUID, caller: Viewer, db: Db) -> TrackedFinding:
    return service.show(get_owned(db, Finding, caller.organisation_id, finding_id))


@router.get("/rules")
def list_rules(_caller: Viewer) -> Page[RuleInfo]:
    """What each rule looks for, all on one page."""
    return Page(items=list(rule_catalogue()), next=None)

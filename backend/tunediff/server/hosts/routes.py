from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from sqlalchemy import select

from tunediff.server.accounts.auth import Viewer
from tunediff.server.bundles.models import Bundle
from tunediff.server.hosts import service
from tunediff.server.hosts.models import Host
from tunediff.server.hosts.schemas import (
    Analysis,
    Enrollment,
    EnrollRequest,
    FleetSummary,
    HostDetail,
    HostSummary,
    PriorityCounts,
)
from tunediff.server.platform.database import get_owned
from tunediff.server.platform.dependencies import Db
from tunediff.server.platform.paging import Page, Paging, paginate

router = APIRouter(tags=["hosts"])


def _show(host: Host) -> HostSummary:
    return HostSummary(
        id=host.id,
        hostname=host.hostname,
        agent_version=host.agent_version,
        created_at=host.created_at,
        last_seen_at=host.last_seen_at,
        observed_at=host.observed_at,
        analysis_error=host.analysis_error,
        services=host.services,
        counts=PriorityCounts.model_validate(host),
        top_finding=host.top_finding,
    )


@router.post("/agent/enroll", status_code=201)
def enroll_agent(body: EnrollRequest, db: Db) -> Enrollment:
    """Exchange an enrolment token for this host's own credential."""
    return service.enroll(db, body)


@router.get("/fleet")
def get_fleet_summary(caller: Viewer, db: Db) -> FleetSummary:
    return service.summarise_fleet(db, caller.organisation_id)


@router.get("/hosts")
def list_hosts(
    caller: Viewer,
    page: Paging,
    db: Db,
    q: Annotated[str, Query(max_length=255, description="Part of a host name")] = "",
) -> Page[HostSummary]:
    """The most urgent first."""
    hosts = select(Host).filter_by(organisation_id=caller.organisation_id)
    if q:
        hosts = hosts.where(Host.hostname.icontains(q, autoescape=True))
    return paginate(db, hosts, page, by=(Host.urgency_rank, Host.hostname, Host.id), show=_show)


@router.get("/hosts/{host_id}")
def get_host(host_id: UUID, caller: Viewer, db: Db) -> HostDetail:
    host = get_owned(db, Host, caller.organisation_id, host_id)
    report = db.scalar(select(Bundle.report).where(Bundle.id == host.latest_bundle_id))
    analysis = Analysis(bundle_id=host.latest_bundle_id, **report) if report else None
    return HostDetail(**dict(_show(host)), analysis=analysis)

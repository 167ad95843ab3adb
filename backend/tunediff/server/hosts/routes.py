from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query
from sqlalchemy import select
from sqlalchemy.orm import selectinload

from tunediff.server.accounts.auth import Admin, Viewer
from tunediff.server.bundles.models import Bundle
from tunediff.server.hosts import service, tags
from tunediff.server.hosts.models import Host
from tunediff.server.hosts.schemas import (
    Analysis,
    Enrollment,
    EnrollRequest,
    FleetSummary,
    HostDetail,
    HostSummary,
    HostTags,
    PriorityCounts,
    TagCount,
    TagName,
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
        tags=host.tags,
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
    tag: Annotated[
        list[TagName] | None, Query(max_length=32, description="Repeat it to require several")
    ] = None,
) -> Page[HostSummary]:
    """The most urgent first."""
    hosts = select(Host).filter_by(organisation_id=caller.organisation_id)
    hosts = hosts.where(*map(tags.has_tag, tag or ())).options(selectinload(Host.tag_rows))
    if q:
        hosts = hosts.where(Host.hostname.icontains(q, autoescape=True))
    return paginate(db, hosts, page, by=(Host.urgency_rank, Host.hostname, Host.id), show=_show)


@router.get("/hosts/{host_id}")
def get_host(host_id: UUID, caller: Viewer, db: Db) -> HostDetail:
    host = get_owned(db, Host, caller.organisation_id, host_id)
    report = db.scalar(select(Bundle.report).where(Bundle.id == host.latest_bundle_id))
    analysis = Analysis(bundle_id=host.latest_bundle_id, **report) if report else None
    return HostDetail(**dict(_show(host)), analysis=analysis)


@router.put("/hosts/{host_id}/tags")
def set_host_tags(host_id: UUID, body: HostTags, caller: Admin, db: Db) -> HostTags:
    """Replace the host's tags. They are kept in lower case."""
    host = get_owned(db, Host, caller.organisation_id, host_id)
    tags.set_tags(db, host, body.tags)
    return HostTags(tags=host.tags)


@router.get("/tags")
def list_tags(caller: Viewer, db: Db) -> Page[TagCount]:
    """Every tag in use, by name, on one page."""
    return Page(items=tags.count_tags(db, caller.organisation_id), next=None)

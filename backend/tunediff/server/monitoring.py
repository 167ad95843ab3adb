"""Endpoints for load balancers and Prometheus. They need no sign-in and name no host or user."""

from collections.abc import Iterator
from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    ProcessCollector,
    generate_latest,
)
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from tunediff.engine.model.base import Priority
from tunediff.server.hosts.service import summarise_fleet
from tunediff.server.jobs.models import Job, JobState
from tunediff.server.platform.dependencies import Db
from tunediff.server.platform.schemas import Schema

router = APIRouter(tags=["monitoring"])


class Health(Schema):
    status: Literal["ok"] = "ok"


class Readiness(Health):
    broker: Literal["ok", "unreachable"]
    """Without the broker, uploads are still stored, and are analysed when it returns."""


@router.get("/healthz")
async def get_health() -> Health:
    """The process is up."""
    return Health()


@router.get("/readyz")
def get_readiness(request: Request, db: Db) -> Readiness:
    """The database answers."""
    db.execute(select(Job.id).limit(1))
    reachable = request.app.state.runtime.broker.is_reachable()
    return Readiness(broker="ok" if reachable else "unreachable")


@router.get("/metrics", response_class=Response)
def get_metrics(db: Db) -> Response:
    """Prometheus metrics."""
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_DatabaseCollector(db))
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


class _DatabaseCollector(Collector):
    def __init__(self, db: Session) -> None:
        self.db = db

    def collect(self) -> Iterator[GaugeMetricFamily]:
        fleet = summarise_fleet(self.db, organisation_id=None)
        yield GaugeMetricFamily("tunediff_hosts", "Enrolled hosts.", value=fleet.hosts)

        findings = GaugeMetricFamily(
            "tunediff_open_findings", "Open findings.", labels=["priority"]
        )
        for priority in Priority:
            findings.add_metric([priority], getattr(fleet.findings, priority.lower()))
        yield findings

        rows = self.db.execute(select(Job.state, func.count()).group_by(Job.state))
        counts = {state: count for state, count in rows}  # noqa: C416
        jobs = GaugeMetricFamily("tunediff_jobs", "Unfinished and failed jobs.", labels=["state"])
        for state in JobState:
            jobs.add_metric([state], counts.get(state, 0))
        yield jobs

from fastapi import APIRouter

from tunediff.server.accounts.auth import Admin, Viewer
from tunediff.server.demo import service
from tunediff.server.platform.dependencies import Db
from tunediff.server.platform.schemas import Schema

router = APIRouter(prefix="/demo", tags=["demo"])


class DemoStatus(Schema):
    hosts: int
    """Zero while the demo is not loaded."""


@router.get("")
def get_demo(caller: Viewer, db: Db) -> DemoStatus:
    return DemoStatus(hosts=service.count_hosts(db, caller.organisation_id))


@router.post("", status_code=202)
def load_demo(caller: Admin, db: Db) -> DemoStatus:
    """Add hosts whose bundles and load tests were recorded in the lab. Repeating it is safe."""
    service.load(db, caller.organisation_id)
    return get_demo(caller, db)


@router.delete("", status_code=204)
def remove_demo(caller: Admin, db: Db) -> None:
    """Delete the demo's hosts, with their bundles, findings, changes and load tests."""
    service.remove(db, caller.organisation_id)

import io
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, Query, Request, Response
from sqlalchemy import select
from starlette.requests import ClientDisconnect

from tunediff.engine.formats.loadtests import read_runs
from tunediff.server.accounts.auth import Engineer, Viewer
from tunediff.server.changes.models import Change
from tunediff.server.hosts.models import Host
from tunediff.server.jobs.isolation import run_isolated
from tunediff.server.loadtests import service
from tunediff.server.loadtests.comparison import side_by_side
from tunediff.server.loadtests.models import LoadTest, LoadTestPhase
from tunediff.server.loadtests.schemas import LoadTestComparison, LoadTestOut, UploadedLoadTests
from tunediff.server.platform.database import get_owned
from tunediff.server.platform.dependencies import Db
from tunediff.server.platform.downloads import download, file_of
from tunediff.server.platform.errors import ApiError
from tunediff.server.platform.paging import Page, Paging, paginate
from tunediff.server.platform.schemas import Name

BYTES = "application/octet-stream"

router = APIRouter(tags=["load tests"])


async def _body(request: Request, _caller: Engineer) -> bytes:
    try:
        return await request.body()
    except ClientDisconnect:
        raise ApiError("The connection closed before the upload was complete.") from None


def _result(
    data: Annotated[bytes, Depends(_body)], name: Annotated[Name, Query()] = "result.txt"
) -> service.ResultFile:
    return service.ResultFile(name, data, run_isolated(read_runs, io.BytesIO(data)))


@router.post(
    "/hosts/{host_id}/load-tests",
    status_code=201,
    openapi_extra={"requestBody": {"required": True, **file_of(BYTES)}},
)
def upload_load_test(
    host_id: UUID,
    phase: LoadTestPhase,
    caller: Engineer,
    result: Annotated[service.ResultFile, Depends(_result)],
    db: Db,
    change_id: UUID | None = None,
) -> UploadedLoadTests:
    """The body is what the tool printed. Its format is detected."""
    host = get_owned(db, Host, caller.organisation_id, host_id)
    change = get_owned(db, Change, caller.organisation_id, change_id) if change_id else None
    tests = service.store(db, caller, host, result, phase, change)
    return UploadedLoadTests(items=[service.show(test) for test in tests])


@router.get("/hosts/{host_id}/load-tests")
def list_load_tests(
    host_id: UUID, caller: Viewer, page: Paging, db: Db, change_id: UUID | None = None
) -> Page[LoadTestOut]:
    """The newest first."""
    host = get_owned(db, Host, caller.organisation_id, host_id)
    tests = select(LoadTest).filter_by(host_id=host.id)
    if change_id:
        tests = tests.filter_by(change_id=change_id)
    return paginate(db, tests, page, by=service.ORDER, descending=True, show=service.show)


@router.get("/load-tests/comparison")
def compare_load_tests(before: UUID, after: UUID, caller: Viewer, db: Db) -> LoadTestComparison:
    """Two runs side by side, with what makes them unlike and what their tool hides."""
    old, new = (get_owned(db, LoadTest, caller.organisation_id, key) for key in (before, after))
    return side_by_side(service.show(old).run, service.show(new).run)


@router.get(
    "/load-tests/{load_test_id}/original", response_class=Response, responses={200: file_of(BYTES)}
)
def download_load_test(load_test_id: UUID, caller: Viewer, db: Db) -> Response:
    """The file that the run came from, byte for byte."""
    file = get_owned(db, LoadTest, caller.organisation_id, load_test_id).file
    return download(file.data, BYTES, file.name)


@router.delete("/load-tests/{load_test_id}", status_code=204)
def delete_load_test(load_test_id: UUID, caller: Engineer, db: Db) -> None:
    service.delete(db, get_owned(db, LoadTest, caller.organisation_id, load_test_id))

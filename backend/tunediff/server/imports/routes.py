from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, Query, Response

from tunediff.engine.analysis import input_formats
from tunediff.engine.model.inputs import InputFormat
from tunediff.server.accounts.auth import Engineer, Viewer
from tunediff.server.audit import service as audit
from tunediff.server.bundles import service as bundles
from tunediff.server.hosts.models import Host
from tunediff.server.imports import service
from tunediff.server.imports.schemas import ImportPreview, ImportReceipt
from tunediff.server.imports.upload import REQUEST_BODY, Files
from tunediff.server.platform.database import get_owned
from tunediff.server.platform.dependencies import Db
from tunediff.server.platform.errors import InvalidError
from tunediff.server.platform.paging import Page
from tunediff.server.platform.schemas import Name
from tunediff.server.thresholds.service import overrides_for

router = APIRouter(tags=["imports"])


def _read(
    files: Files,
    read_as: Annotated[
        list[str] | None,
        Query(max_length=200, description="NAME=FORMAT, as for `tunediff analyze --as`"),
    ] = None,
) -> service.Import:
    return service.read(files, read_as or ())


Imported = Annotated[service.Import, Depends(_read)]


@router.get("/import-formats")
def list_import_formats(_caller: Viewer) -> Page[InputFormat]:
    """All on one page."""
    return Page(items=list(input_formats()), next=None)


@router.post("/imports/preview", openapi_extra=REQUEST_BODY)
def preview_import(
    caller: Engineer, imported: Imported, db: Db, host_id: UUID | None = None
) -> ImportPreview:
    """What these files would be read as, and what they show. Nothing is stored."""
    tags = get_owned(db, Host, caller.organisation_id, host_id).tags if host_id else ()
    audit.skip(db)
    return service.preview(imported, overrides_for(db, caller.organisation_id, tags))


@router.post(
    "/imports",
    status_code=201,
    responses={200: {"model": ImportReceipt, "description": "That bundle was already stored"}},
    openapi_extra=REQUEST_BODY,
)
def create_import(
    caller: Engineer,
    imported: Imported,
    response: Response,
    db: Db,
    host_id: UUID | None = None,
    hostname: Annotated[Name | None, Query(description="Made if there is no such host")] = None,
) -> ImportReceipt:
    """Store output, config files, an archive or an agent's bundle, and queue its analysis."""
    if host_id and hostname:
        raise InvalidError("Give host_id or hostname, not both.")
    if host_id:
        host = get_owned(db, Host, caller.organisation_id, host_id)
    else:
        host = service.host_named(db, caller.organisation_id, hostname, imported)
    service.require_same_machine(host, imported)
    receipt = bundles.keep(db, host, imported.info, imported.data)
    audit.note(db, host, bundle_id=receipt.id)
    if receipt.duplicate:
        response.status_code = 200
    return ImportReceipt(host_id=host.id, bundle_id=receipt.id, duplicate=receipt.duplicate)

"""Reads an import from a request. Until it is redacted, it is only ever in memory."""

from typing import Annotated

from fastapi import Depends, Query, Request
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from tunediff.engine.analysis import UserFile
from tunediff.engine.formats.pasted.files import MAX_FILES, MAX_UPLOAD_BYTES, is_clutter
from tunediff.server.accounts.auth import Engineer
from tunediff.server.platform.errors import ApiError, InvalidError
from tunediff.server.platform.schemas import Name

_BINARY = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"files": {"type": "array", "items": _BINARY}}}
REQUEST_BODY = {
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {"schema": _FORM},
            "application/octet-stream": {"schema": _BINARY},
        },
    }
}


class _InMemoryParser(MultiPartParser):
    # Zero means that a part never moves to a temporary file.
    spool_max_size = 0


async def _files(
    request: Request,
    _caller: Engineer,
    name: Annotated[Name, Query(description="Of a body that is not a form")] = "pasted",
) -> list[UserFile]:
    try:
        if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            files = await _parts(request)
        else:
            files = [UserFile(name, await request.body())]
    except ClientDisconnect:
        raise ApiError("The connection closed before the upload was complete.") from None
    if not any(file.data.strip() for file in files):
        raise InvalidError("There is nothing to import. Paste some output, or add a file.")
    return files


async def _parts(request: Request) -> list[UserFile]:
    parser = _InMemoryParser(
        request.headers, request.stream(), max_files=MAX_FILES, max_part_size=MAX_UPLOAD_BYTES
    )
    try:
        form = await parser.parse()
    except (MultiPartException, ValueError) as error:
        raise InvalidError(f"The form could not be read: {error}") from None
    try:
        files = [
            UserFile(part.filename or field, await part.read())
            if isinstance(part, UploadFile)
            else UserFile(field, part.encode())
            for field, part in form.multi_items()
        ]
    finally:
        await form.close()
    return [file for file in files if not is_clutter(file.name)]


Files = Annotated[list[UserFile], Depends(_files)]

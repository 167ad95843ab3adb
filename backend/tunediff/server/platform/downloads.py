"""Responses that a browser saves as a file."""

import re
from typing import Any

from fastapi import Response


def download(content: str | bytes, media_type: str, name: str) -> Response:
    safe_name = re.sub(r"[^A-Za-z0-9._-]+", "_", name)
    headers = {"Content-Disposition": f'attachment; filename="{safe_name}"'}
    return Response(content, media_type=media_type, headers=headers)


def file_of(media_type: str) -> dict[str, Any]:
    """Describes such a body to OpenAPI."""
    return {"content": {media_type: {"schema": {"type": "string", "format": "binary"}}}}

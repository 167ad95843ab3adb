"""Ids for the test that tries every route."""

import socket
from functools import cache

from tests.server.harness import ok

ADMINS_ONLY = {
    "list_integrations",
    "create_integration",
    "update_integration",
    "delete_integration",
    "test_integration",
}


@cache
def _deaf_socket():
    """Held and never listened on, so a connection is refused and can reach nobody else."""
    held = socket.socket()
    held.bind(("127.0.0.1", 0))
    return held


def request_create_integration(world):
    url = f"http://127.0.0.1:{_deaf_socket().getsockname()[1]}"
    settings = {"kind": "gitlab", "url": url, "project": "ops/changes"}
    return {"json": {"name": f"{world.name} tracker", "settings": settings, "secret": "token"}}


def request_update_integration(world):
    return request_create_integration(world)


def integration_id(world):
    return ok(world.admin.post("/api/v1/integrations", **request_create_integration(world)))["id"]


def delivery_id(world):
    path = f"/api/v1/changes/{world.get('change_id')}/tickets"
    return ok(world.admin.post(path, json={"integration_id": integration_id(world)}))["id"]

"""Short ways to get a change into a given state."""

from tests.engine.builders import overloaded_nginx
from tests.server.harness import ok


def finding_ids(client, *hosts):
    pages = (ok(client.get(f"/api/v1/hosts/{host.id}/findings")) for host in hosts)
    return [finding["id"] for page in pages for finding in page["items"]]


def propose(client, *hosts, **fields):
    return client.post(
        "/api/v1/changes", json={"finding_ids": finding_ids(client, *hosts), **fields}
    )


def draft(server, author, builder=None, **fields):
    host = server.host_with((builder or overloaded_nginx()).build())
    return ok(propose(author, host, **fields), 201)


def url(change, tail=""):
    return f"/api/v1/changes/{change['id']}{tail}"


def act(client, change, action, **fields):
    body = {"content_hash": change["content_hash"], **fields}
    return client.post(url(change, f"/{action}"), json=body)


def in_review(server, author, **fields):
    return ok(act(author, draft(server, author, **fields), "request-review"))

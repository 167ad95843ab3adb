"""Short ways to get a change into a given state."""

from tests.engine.builders import MASTER, WORKER, BundleBuilder, nginx_conf, overloaded_nginx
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


def read(client, change):
    return ok(client.get(url(change)))


def revise(client, change, **options):
    body = {"revision": change["revision"], "options": options}
    return client.post(url(change, "/revisions"), json=body)


def edit_of(change, word):
    edits = (edit for diff in change["diffs"] for edit in diff["file"]["edits"])
    return next(edit for edit in edits if word in edit["setting"])


def approved(server, author, reviewer, *hosts):
    change = ok(act(author, ok(propose(author, *hosts)), "request-review"))
    return ok(act(reviewer, change, "approve"))


def with_conf(builder, conf):
    builder.members["files/host/etc/nginx/nginx.conf"] = conf
    return builder


def after_applying(change, *, live=True, accepts=10_000, saved_in="99-tunediff.conf", **capture):
    """The overloaded host with this change's files in place."""
    value = int(edit_of(change, "somaxconn")["new"])
    host = BundleBuilder(**capture).cpu(0.9).nginx(nginx_conf(listen=f"8080 backlog={value}"))
    host.manifest["collectors"].append({"name": "sysctl", "status": "ok"})
    host.file(f"/etc/sysctl.d/{saved_in}", f"net.core.somaxconn = {value}\n")
    host.network(somaxconn=value, accepts=accepts, overflows=0 if live else 1000, established=1500)
    return host.listener(8080, value if live else 128, queue=100, pids=[MASTER, WORKER]).build()

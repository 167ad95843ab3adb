import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.engine.builders import GIB, BundleBuilder, nginx_conf, overloaded_nginx, repaired_nginx
from tests.server.changes.scenes import act, draft, finding_ids, propose, url
from tests.server.harness import ok, refused
from tunediff.server.changes.models import Change


def test_findings_become_a_draft_with_diffs(server):
    change = draft(server, server.user("engineer", "Author"))
    assert (change["number"], change["state"], change["author"]) == (1, "draft", "Author")
    assert "net.core.somaxconn" in change["title"]
    (host,) = change["hosts"]
    assert [finding["rule"] for finding in host["findings"]] == ["listen-backlog-kernel"]
    diffs = {file["path"]: file["diff"] for file in host["plan"]["changes"]}
    assert "+        listen 8080 backlog=" in diffs["/etc/nginx/nginx.conf"]
    assert "+net.core.somaxconn" in diffs["/etc/sysctl.d/99-tunediff.conf"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_runbook_applies_the_patch_and_takes_it_out(server, admin, tmp_path, line_end):
    original = nginx_conf().replace("\n", line_end).encode()
    builder = overloaded_nginx("web 1; $(id)")
    builder.members["files/host/etc/nginx/nginx.conf"] = original
    change = draft(server, admin, builder)
    response = admin.get(url(change, "/patch"))
    (tmp_path / response.headers["content-disposition"].split('"')[1]).write_bytes(response.content)
    conf = tmp_path / "root/etc/nginx/nginx.conf"
    conf.parent.mkdir(parents=True)

    def run(part):
        command = change["hosts"][0]["runbook"][part][0]["command"]
        assert command.count("patch -") == command.count("patch -d / ") > 0
        in_scratch = ["sh", "-c", command.replace("patch -d / ", "patch -d root ")]
        return subprocess.run(in_scratch, cwd=tmp_path, capture_output=True).returncode

    def files():
        return {p.name: p.read_bytes() for p in (tmp_path / "root").rglob("*") if p.is_file()}

    edited_since = original.replace(b"location /", b"location /new")
    conf.write_bytes(edited_since)
    assert run("implement") != 0
    assert files() == {"nginx.conf": edited_since}

    conf.write_bytes(original)
    assert run("implement") == 0
    applied = files()
    assert set(applied) == {"nginx.conf", "99-tunediff.conf"}
    assert b"backlog=" in applied["nginx.conf"]
    assert run("implement") != 0
    assert files() == applied

    assert run("back_out") == 0
    assert files() == {"nginx.conf": original}
    back_out = change["hosts"][0]["runbook"]["back_out"]
    assert sum("Restore the files" in step["description"] for step in back_out) == 1


def test_each_of_several_hosts_has_its_own_patch(server, admin):
    first, second = (server.host_with(overloaded_nginx(n).build()) for n in ("web-1", "web-2"))
    change = ok(propose(admin, second, first), 201)
    assert [host["name"] for host in change["hosts"]] == ["web-1", "web-2"]
    assert "host_id" in refused(admin.get(url(change, "/patch")), 422)
    response = admin.get(url(change, "/patch"), params={"host_id": second.id})
    assert "change-1-web-2.patch" in response.headers["content-disposition"]
    refused(admin.get(url(change, "/patch"), params={"host_id": change["id"]}), 404)


def test_the_hash_follows_the_diffs_not_the_measurements(server, admin):
    host = server.host_with(overloaded_nginx().build())

    def hash_after(builder):
        host.upload(builder.build())
        return ok(propose(admin, host))["content_hash"]

    first = ok(propose(admin, host))["content_hash"]
    assert hash_after(overloaded_nginx().cpu(0.7)) == first
    other_file = overloaded_nginx()
    other_file.members["files/host/etc/nginx/nginx.conf"] = nginx_conf(listen="8080 default_server")
    assert hash_after(other_file) != first


def test_advice_alone_is_refused_with_the_reason(server, admin):
    short_of_memory = BundleBuilder().memory(available=GIB // 20, swap_in=5000, swap_out=5000)
    host = server.host_with(short_of_memory.build())
    detail = refused(propose(admin, host), 422)
    assert detail.startswith("Nothing here can become a diff. ")
    assert "memory" in detail.lower()
    assert server.count(Change) == 0


def test_a_change_outlives_its_findings_but_cannot_be_made_from_resolved_ones(server, admin):
    host = server.host_with(overloaded_nginx().build())
    ids = finding_ids(admin, host)
    change = ok(propose(admin, host))
    host.upload(repaired_nginx().build())
    assert ok(admin.get(url(change)))["hosts"][0]["findings"] == change["hosts"][0]["findings"]
    assert "resolved" in refused(admin.post("/api/v1/changes", json={"finding_ids": ids}), 409)


def test_changes_made_at_once_get_their_own_numbers(server, admin):
    host = server.host_with(overloaded_nginx().build())
    with ThreadPoolExecutor(2) as pool:
        made = pool.map(lambda _: ok(propose(admin, host))["number"], range(4))
    assert sorted(made) == [1, 2, 3, 4]


def test_the_list_is_paged_and_filtered(server, admin):
    first, second = (draft(server, admin, overloaded_nginx(name)) for name in ("web-1", "web-2"))
    ok(act(admin, second, "close"))

    def numbers(**params):
        return [item["number"] for item in ok(admin.get("/api/v1/changes", params=params))["items"]]

    assert numbers() == [2, 1]
    assert numbers(cursor=ok(admin.get("/api/v1/changes?limit=1"))["next"]) == [1]
    assert numbers(state=["closed", "applied"]) == [2]
    assert numbers(host_id=first["hosts"][0]["id"]) == [1]


def test_another_organisation_sees_nothing(server, admin):
    host = server.host_with(overloaded_nginx().build())
    change = ok(propose(admin, host))
    stranger = server.user("admin", organisation=server.organisation())
    assert ok(stranger.get("/api/v1/changes"))["items"] == []
    for tail in ("", "/patch", "/ticket"):
        refused(stranger.get(url(change, tail)), 404)
    refused(act(stranger, change, "close"), 404)
    refused(stranger.post("/api/v1/changes", json={"finding_ids": finding_ids(admin, host)}), 404)

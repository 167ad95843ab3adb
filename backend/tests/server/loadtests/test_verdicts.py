from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest

from tests.engine.builders import overloaded_nginx, repaired_nginx
from tests.engine.formats.loadtests.results import wrk, wrk_at
from tests.server.changes.scenes import act, after_applying, edit_of, propose, read, revise, url
from tests.server.harness import ok, refused
from tests.server.loadtests.uploads import listed, stored
from tunediff.server.loadtests.models import LoadTestBundle

SLOW, FAST = wrk_at(1000, 1010, 990), wrk_at(2000, 2030, 1990)


def ago(seconds):
    return datetime.now(UTC) - timedelta(seconds=seconds)


@pytest.fixture
def host(server):
    return server.host_with(overloaded_nginx(started_at=ago(600)).build())


@pytest.fixture
def change(admin, host):
    return ok(propose(admin, host), 201)


def apply(admin, change):
    for action in ("request-review", "approve", "mark-applied"):
        ok(act(admin, change, action))


def verdict(admin, change):
    return ok(admin.get(url(change, "/verdict")))["verdict"], ok(admin.get(url(change)))["state"]


def comparison(admin, change):
    return ok(admin.get(url(change, "/verdict")))["hosts"][0]["comparison"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (SLOW, FAST, ("improved", "verified")),
        (FAST, SLOW, ("regressed", "applied")),
        (SLOW, FAST.replace("3.76ms", "9.76ms"), ("mixed", "applied")),
        (wrk_at(1000), wrk_at(2000), ("inconclusive", "applied")),
    ],
    ids=["improved", "regressed", "mixed", "inconclusive"],
)
def test_the_verdict_says_what_should_follow(admin, host, change, before, after, expected):
    stored(admin, host.id, before, change_id=change["id"])
    assert verdict(admin, change) == (None, "draft")
    apply(admin, change)
    stored(admin, host.id, after, "after", change_id=change["id"])
    assert verdict(admin, change) == expected
    assert ok(admin.get(url(change)))["verdict"] == expected[0]


def test_the_hosts_counters_stand_beside_the_runs_and_are_pinned(server, admin, host, change):
    stored(admin, host.id, wrk_at(1000), change_id=change["id"], ended_at=ago(594).isoformat())
    late = {"change_id": change["id"], "ended_at": ago(294).isoformat()}
    after = stored(admin, host.id, wrk_at(1010), "after", **late)
    assert comparison(admin, change)["evidence"]["findings"][0]["cleared"] is None
    host.upload(repaired_nginx(started_at=ago(300)).build())
    server.settle()
    (finding,) = comparison(admin, change)["evidence"]["findings"]
    rows = {row["label"]: (row["before"], row["after"]) for row in finding["rows"]}
    assert finding["cleared"] is True
    assert rows["net.core.somaxconn"] == ("128", "4096")
    assert rows["Accept queue overflows"][1] == "0/s"
    assert verdict(admin, change) == ("inconclusive", "draft")
    assert server.count(LoadTestBundle) == 2
    admin.delete(f"/api/v1/load-tests/{after['id']}")
    assert server.count(LoadTestBundle, LoadTestBundle.load_test_id == UUID(after["id"])) == 0


def test_a_gain_does_not_verify_when_another_change_came_in_between(server, admin, host, change):
    stored(admin, host.id, SLOW, change_id=change["id"])
    apply(admin, ok(propose(admin, host), 201))
    stored(admin, host.id, FAST, "after", change_id=change["id"])
    assert verdict(admin, change) == ("inconclusive", "draft")
    assert "#2" in comparison(admin, change)["mismatches"][0]["text"]
    marks = ok(admin.get(f"/api/v1/hosts/{host.id}/applied-changes"))["items"]
    assert [mark["number"] for mark in marks] == [2]


def test_any_runs_can_be_compared(admin, host):
    stored(admin, host.id, SLOW + FAST)
    ids = [test["id"] for test in listed(admin, host.id)["items"]]
    path = "/api/v1/load-tests/comparison"
    result = ok(admin.get(path, params={"before": ids[3:], "after": ids[:3]}))
    assert (result["verdict"], result["rows"][0]["difference"]) == ("improved", "+100.7%")
    shared = ok(admin.get(path, params={"before": ids, "after": ids[0]}))
    assert "both sides" in shared["mismatches"][0]["text"]


def test_a_run_must_meet_the_strictest_of_its_hosts_and_tags_targets(admin, host):
    path = f"/api/v1/hosts/{host.id}"
    ok(admin.put(f"{path}/tags", json={"tags": ["tier/web"]}))
    for limits in ({"min_ok_rps": 1}, {"min_ok_rps": 4000, "max_p99_ms": 70}):
        ok(admin.put("/api/v1/tags/targets?tag=Tier/Web", json=limits))
    own = {"min_ok_rps": 3000, "max_cpu_percent": 70, "max_db_connections_percent": 50}
    ok(admin.put(f"{path}/targets", json=own))
    test = stored(admin, host.id, wrk("healthy"), ended_at=ago(594).isoformat())
    assert [(check["limit"], check["status"]) for check in test["targets"]] == [
        (4000, "missed"),
        (70, "met"),
        (70, "missed"),
        (50, "unknown"),
    ]
    assert ok(admin.put(f"{path}/targets", json={}))["effective"]["max_cpu_percent"] is None
    assert "max_p99" in refused(admin.put(f"{path}/targets", json={"max_p99": 1}), 422)


def test_a_change_that_turns_out_to_have_come_in_between_takes_the_gain_away(
    server, admin, host, change
):
    other = ok(propose(admin, host), 201)
    for action in ("request-review", "approve"):
        ok(act(admin, other, action))
    stored(admin, host.id, SLOW, change_id=change["id"], ended_at=ago(500).isoformat())
    stored(admin, host.id, FAST, "after", change_id=change["id"], ended_at=ago(-60).isoformat())
    assert read(admin, change)["verdict"] == "improved"
    host.upload(after_applying(other, started_at=ago(100)))
    assert read(admin, change)["verdict"] == "inconclusive"


def test_a_gain_of_earlier_diffs_does_not_verify_later_ones(admin, host, change):
    stored(admin, host.id, SLOW, change_id=change["id"])
    stored(admin, host.id, FAST, "after", change_id=change["id"])
    change = ok(revise(admin, change, values={edit_of(change, "somaxconn")["id"]: "16384"}))
    apply(admin, change)
    assert verdict(admin, change) == ("inconclusive", "applied")
    assert "revision 2" in comparison(admin, change)["summary"]


def test_a_gain_on_a_host_that_was_rolled_back_verifies_no_other(server, admin, host):
    change = ok(propose(admin, host, server.host_with(overloaded_nginx("web-2").build())))
    stored(admin, host.id, SLOW, change_id=change["id"])
    apply(admin, change)
    stored(admin, host.id, FAST, "after", change_id=change["id"])
    assert verdict(admin, change) == ("improved", "verified")
    ok(act(admin, change, "mark-rolled-back", host_ids=[host.id]))
    assert verdict(admin, change) == (None, "applied")

from tests.engine.builders import overloaded_nginx
from tests.engine.formats.loadtests.results import wrk
from tests.server.changes.scenes import draft
from tests.server.harness import ok, refused
from tunediff.server.loadtests.models import LoadTest, LoadTestFile


def upload(client, host_id, content, phase="before", **params):
    path = f"/api/v1/hosts/{host_id}/load-tests"
    return client.post(path, content=content, params={"phase": phase, **params})


def stored(*args, **params):
    return ok(upload(*args, **params), 201)["items"][0]


def listed(client, host_id, **params):
    return ok(client.get(f"/api/v1/hosts/{host_id}/load-tests", params=params))


def test_the_original_is_kept_and_absent_figures_stay_absent(server, admin):
    host, original = server.enroll(), wrk("plain").encode("utf-16")
    test = stored(admin, host.id, original, name='näme "x".txt')
    assert (test["run"]["rps"], test["run"]["p99_ms"]) == (3363.92, None)
    assert listed(admin, host.id)["items"] == [test]
    assert admin.get(f"/api/v1/load-tests/{test['id']}/original").content == original


def test_a_file_stays_until_its_last_run_is_deleted(server, admin):
    host = server.enroll()
    first, second = ok(upload(admin, host.id, wrk("plain") + wrk("flaky")))["items"]
    page = listed(admin, host.id, limit=1)
    assert page["items"] + listed(admin, host.id, cursor=page["next"])["items"] == [second, first]
    assert admin.delete(f"/api/v1/load-tests/{first['id']}").status_code == 204
    assert (server.count(LoadTest), server.count(LoadTestFile)) == (1, 1)
    assert admin.delete(f"/api/v1/load-tests/{second['id']}").status_code == 204
    assert (server.count(LoadTest), server.count(LoadTestFile)) == (0, 0)


def test_bad_input_names_the_cause_and_stores_nothing(server, admin):
    host = server.enroll()
    for content, cause in [
        ("", "empty"),
        ("Hello", "not recognised"),
        (wrk("healthy")[:300], "cut off"),
        (wrk("plain") * 101, "101 runs"),
    ]:
        assert cause in refused(upload(admin, host.id, content), 422)
    assert "phase" in refused(upload(admin, host.id, wrk("plain"), "during"), 422)
    assert server.count(LoadTestFile) == 0


def test_one_run_never_counts_twice(server, admin):
    host = server.enroll()
    stored(admin, host.id, wrk("plain"))
    assert "already stored" in refused(upload(admin, host.id, wrk("plain"), "after"), 409)


def test_a_result_can_belong_to_a_change_of_its_host(server, admin):
    change = draft(server, admin, overloaded_nginx("web-2"))
    host_id = change["hosts"][0]["id"]
    stored(admin, host_id, wrk("plain"))
    test = stored(admin, host_id, wrk("plain"), change_id=change["id"])
    assert test["change_number"] == 1
    assert listed(admin, host_id, change_id=change["id"])["items"] == [test]
    elsewhere = upload(admin, server.enroll().id, wrk("plain"), change_id=change["id"])
    assert "does not cover web-1" in refused(elsewhere, 422)


def test_the_comparison_claims_no_gain_and_says_what_differs(server, admin):
    host = server.enroll()
    before, after = (stored(admin, host.id, wrk(name))["id"] for name in ("plain", "flaky"))
    result = ok(admin.get(f"/api/v1/load-tests/comparison?before={before}&after={after}"))
    rows = {row.pop("label"): list(row.values()) for row in result["rows"]}
    assert rows["Successful requests"] == ["3,364/s", "120/s", "−96.4%"]
    assert rows["Errors"] == ["0", "170", "up from 0"]
    assert rows["p50 latency"] == ["not reported", "20.8 ms", ""]
    assert rows["p99 latency"][1] == "22 ms"
    assert result["summary"].startswith("Inconclusive")
    targets, lengths = result["mismatches"]
    assert "different targets" in targets
    assert "1.1 s before, 3.01 s after" in lengths
    assert "connect time" in result["caveats"][0]


def test_viewers_only_read_and_strangers_see_nothing(server, admin):
    host = server.enroll()
    test_id = stored(admin, host.id, wrk("plain"))["id"]
    stranger = server.user("admin", organisation=server.organisation())
    for client, status in ((server.user("viewer"), 403), (stranger, 404)):
        refused(upload(client, host.id, wrk("flaky")), status)
        refused(client.delete(f"/api/v1/load-tests/{test_id}"), status)
    refused(stranger.get(f"/api/v1/hosts/{host.id}/load-tests"), 404)
    refused(stranger.get(f"/api/v1/load-tests/{test_id}/original"), 404)
    refused(stranger.get(f"/api/v1/load-tests/comparison?before={test_id}&after={test_id}"), 404)

"""A rollout whose agents answer."""

from tests.server.changes.scenes import act, read, revise, url
from tests.server.harness import ok, refused
from tests.server.integrations.steps import add
from tests.server.rollouts.scenes import Scene, window
from tests.trackers.loopback import Loopback


def test_one_canary_goes_first_then_batches(server, admin):
    scene = Scene(server, admin, hosts=4)
    one, two, three, four = scene.agents
    scene.start(batch_size=2, host_ids=[three.id, one.id, two.id, four.id])
    sent = three.order("apply")["arguments"]
    assert sent["changes"] == scene.change["hosts"][2]["plan"]["changes"]
    assert set(sent) == {"attempt", "change", "preapproved", "confirm_seconds", "changes"}
    assert (sent["preapproved"], sent["confirm_seconds"]) == (False, 300)

    three.obey("apply")
    assert not one.poll(), "the canary is not confirmed yet"
    three.obey("confirm")
    assert scene.states == ("running", ["confirmed", "sent", "sent", "queued"])
    one.obey("apply", "confirm")
    assert not four.poll(), "half of the batch is left"
    two.obey("apply", "confirm")
    four.obey("apply", "confirm")

    assert scene.states == ("done", ["confirmed"] * 4)
    assert scene.standing == ("applied", ["applied"] * 4)
    assert scene.events("start-rollout") == ["On web-3, then 3 more, 2 at a time."]
    assert scene.events("finish-rollout") == ["Confirmed on 4 hosts."]
    assert "Every host" in refused(scene.ask(), 409)
    logged = {entry["action"] for entry in ok(admin.get("/api/v1/audit"))["items"]}
    assert {"start_rollout", "mark_applied_change", "finish_rollout"} <= logged
    timeline = ok(admin.get(f"/api/v1/hosts/{one.id}/timeline?kind=change"))["items"]
    assert timeline[0]["action"] == "finish-rollout"


def test_the_first_failure_stops_it_and_is_announced_once(server, admin):
    scene = Scene(server, admin, hosts=4)
    with Loopback() as slack:
        add(admin, {"kind": "slack", "events": ["rollout"]}, slack.url)
        one, two, three, four = scene.start(batch_size=2, soak_seconds=60)
        one.obey("apply")
        ok(scene.do("confirm"))
        one.obey("confirm")
        two.obey("apply")
        three.answer(three.order("apply"), "reverted", "failed", cause="nginx -t failed <!here>")
        assert scene.states == ("rolling-back", ["confirmed", "waiting", "reverted", "skipped"])
        two.obey("rollback")
    assert scene.states == ("failed", ["confirmed", "rolled-back", "reverted", "skipped"])
    assert scene.standing == ("approved", ["applied", "rolled-back", "pending", "pending"])
    assert not four.poll()
    assert scene.rollout["cause"] == "On web-3, the host reverted it. nginx -t failed <!here>"
    (told,) = (request.json["text"] for request in slack.requests)
    assert "Rollout failed" in told
    assert "<!here>" not in told
    assert "Its rollout failed" in admin.get(url(scene.change, "/ticket")).text

    scene.start()
    assert [each["name"] for each in scene.rollout["attempts"]] == ["web-2", "web-3", "web-4"]


def test_a_host_soaks_before_it_is_confirmed_and_cannot_cut_that_short(server, admin):
    scene = Scene(server, admin, hosts=3)
    one, two, three = scene.start(soak_seconds=120)
    one.obey("apply")
    attempt = scene.rollout["attempts"][0]
    assert 0 < attempt["confirm_in_seconds"] <= 120 < attempt["revert_in_seconds"] <= 200
    assert (one.poll(), two.poll()) == ([], [])
    scene.let_pass(seconds=121)
    one.obey("confirm")
    two.obey("apply")
    two.say("confirmed")
    assert (scene.states, three.poll()) == (("failed", ["confirmed", "confirmed", "skipped"]), [])
    assert "before the rollout asked" in scene.rollout["cause"]


def test_a_held_change_is_rolled_back_and_applied_again_under_one_approval(server, admin):
    scene = Scene(server, admin)
    (agent,) = scene.start(hold=True)
    agent.obey("apply")
    first = scene.rollout["attempts"][0]["id"]
    assert (scene.states, agent.poll()) == (("held", ["waiting"]), [])
    ok(scene.do("roll-back"))
    agent.obey("rollback")
    assert (scene.states[0], scene.standing[0]) == ("rolled-back", "rolled-back")

    scene.start(hold=True)
    agent.obey("apply")
    ok(scene.do("confirm"))
    agent.obey("confirm")
    agent.say("reverted", attempt=first)
    assert (scene.states[0], scene.standing[0]) == ("done", "applied")
    assert len(scene.events("approve")) == 1
    assert "No host" in refused(scene.do("confirm"), 409)


def test_nothing_starts_outside_the_window(server, admin):
    scene = Scene(server, admin, hosts=2)
    assert "closed already" in refused(scene.ask(window=window(-2, -1)), 422)
    one, two = scene.start(window=window(1, 1.05))
    assert (scene.states[0], one.poll()) == ("scheduled", [])
    scene.let_pass(hours=1)
    one.obey("apply")
    scene.let_pass(minutes=3)
    one.obey("confirm")
    assert (scene.states, two.poll()) == (("failed", ["confirmed", "skipped"]), [])
    assert "window closed" in scene.rollout["cause"]

    scene.start(window=window(-1, 0.05))
    two.order("apply")
    scene.let_pass(minutes=3)
    assert (scene.states, two.poll()) == (("failed", ["skipped"]), [])


def test_cancelling_takes_out_what_is_unconfirmed_even_if_the_order_crossed_it(server, admin):
    scene = Scene(server, admin, hosts=3)
    one, two, _ = scene.start()
    one.obey("apply", "confirm")
    crossed = two.order("apply")
    ok(scene.do("cancel"))
    assert (scene.states, two.poll()) == (("cancelled", ["confirmed", "skipped", "skipped"]), [])
    two.answer(crossed, "waiting")
    two.obey("rollback")
    assert scene.states == ("cancelled", ["confirmed", "rolled-back", "skipped"])
    assert scene.standing == ("approved", ["applied", "pending", "pending"])
    assert "cannot be cancelled" in refused(scene.do("cancel"), 409)


def test_rollbacks_go_a_batch_at_a_time_and_a_stuck_one_can_be_tried_again(server, admin):
    scene = Scene(server, admin, hosts=3)
    one, two, three = scene.start()
    for agent in scene.agents:
        agent.obey("apply", "confirm")
    ok(scene.do("roll-back", host_ids=[two.id]))
    two.obey("rollback")
    assert scene.states[0] == "done"
    assert scene.standing == ("applied", ["applied", "rolled-back", "applied"])
    assert "nothing to roll back" in refused(scene.do("roll-back", host_ids=[two.id]), 409)

    ok(scene.do("roll-back"))
    assert not one.poll()
    three.answer(three.order("rollback"), "stuck", "failed", cause="Someone edited nginx.conf.")
    one.obey("rollback")
    assert scene.states == ("failed", ["rolled-back", "rolled-back", "stuck"])
    assert scene.events("fail-rollout") == [
        "On web-3, a rollback is stuck. Someone edited nginx.conf."
    ]
    ok(scene.do("roll-back"))
    three.obey("rollback")
    assert (scene.states[0], scene.standing[0]) == ("rolled-back", "rolled-back")


def test_a_rollback_stops_a_later_rollout_of_the_same_change(server, admin):
    scene = Scene(server, admin, hosts=2)
    one, two = scene.agents
    scene.start(host_ids=[one.id])
    one.obey("apply", "confirm")
    earlier = scene.id
    scene.start(hold=True)
    two.obey("apply")
    ok(admin.post(f"/api/v1/rollouts/{earlier}/roll-back"))
    one.obey("rollback")
    two.obey("rollback")
    assert (scene.states[0], scene.standing[0]) == ("cancelled", "rolled-back")
    assert not read(admin, scene.change)["rolling_out"]


def test_the_change_holds_still_under_it_but_a_reviewer_can_stop_it(server, admin):
    scene = Scene(server, admin, hosts=2)
    one, two = scene.start(hold=True)
    assert "rollout is under way" in refused(revise(admin, scene.change), 409)
    for action in ("close", "regenerate", "mark-applied"):
        assert "rollout is under way" in refused(act(admin, scene.change, action), 409)
    assert "under way" in refused(scene.ask(), 409)
    assert "do not apply it by hand" in admin.get(url(scene.change, "/ticket")).text

    one.obey("apply")
    ok(act(scene.approver, scene.change, "request-changes", comment="Not today."))
    server.settle()
    one.obey("rollback")
    assert (scene.states, two.poll()) == (("failed", ["rolled-back", "skipped"]), [])
    assert "lack the approvals" in refused(scene.ask(), 409)

"""What an experiment proposes, and what it keeps."""

from itertools import count

import pytest

from tests.server.changes.scenes import act, edit_of, propose, read, revise
from tests.server.experiments.scenes import (
    CONNECTIONS,
    QUEUE,
    Machine,
    Run,
    on_sqlite,
    preapprove,
    rates,
)
from tests.server.harness import ok


@pytest.fixture
def tune(server, admin):
    def tune(machine, **options):
        if not ok(admin.get("/api/v1/preapproval-rules"))["items"]:
            preapprove(admin, machine)
        run = Run(admin, machine, **options)
        machine.work()
        return run

    return tune


def applying(machine):
    return [kind for kind in machine.heard if kind in ("apply", "confirm", "rollback")]


def test_it_lifts_one_limit_a_round_until_none_is_left(server, admin, tune):
    machine = Machine(server)
    run = tune(machine)
    assert run.outcomes == [("kept", CONNECTIONS), ("kept", QUEUE)]
    assert (run["stage"], run["ending"], run["left"]) == ("ended", "nothing-left", [])
    steps = [(each["before"]["ok_rps"], each["after"]["ok_rps"]) for each in run["rounds"]]
    assert steps == [(1000, 2000), (2000, 4000)]
    assert (run["first"]["ok_rps"], run["latest"]["ok_rps"]) == (1000, 4000)
    assert run["settings_changed"] == len(machine.settings) == 3
    assert [each["cleared"] for each in run["rounds"]] == [True, True]
    # Each host is confirmed only after its load test.
    orders = [kind for kind in machine.heard if kind != "watch-load"]
    assert orders == ["load", *["apply", "load", "confirm"] * 2]
    assert (run.change["state"], run.change["verdict"]) == ("verified", "improved")

    timeline = ok(admin.get(f"/api/v1/hosts/{machine.id}/timeline?kind=experiment"))["items"]
    assert len(timeline) == 4
    assert "from 1,000/s to 4,000/s" in timeline[0]["text"]
    actions = [entry["action"] for entry in ok(admin.get("/api/v1/audit?limit=200"))["items"]]
    own = [action for action in reversed(actions) if "experiment" in action]
    assert own == ["start_experiment", *["end_experiment_round"] * 2, "end_experiment"]

    second = tune(machine)
    assert (second["ending"], second["rounds"]) == ("nothing-left", [])
    listed = ok(admin.get("/api/v1/experiments", params={"change_id": run.change["id"]}))["items"]
    assert [each["number"] for each in listed] == [1]


@on_sqlite
def test_a_harmful_edit_is_rolled_back_and_never_proposed_again(server, tune):
    machine = Machine(server, rate=rates(connections=300, queue=2000, both=300))
    run = tune(machine)
    assert run.outcomes == [("harmful", CONNECTIONS), ("kept", QUEUE)]
    assert CONNECTIONS not in machine.settings
    assert [each["reason"] for each in run["left"]] == ["Its fix made things worse in round 1."]

    second = tune(machine)
    assert second["rounds"] == []
    assert "in round 1 of experiment 1" in second["left"][0]["reason"]
    assert tune(machine, retry_rolled_back=True).outcomes == [("harmful", CONNECTIONS)]


def test_a_small_gain_is_kept_after_the_sides_alternate(server, tune):
    machine = Machine(server, rate=rates(connections=1200))
    run = tune(machine, max_rounds=1)
    assert run.outcomes == [("kept", CONNECTIONS)]
    assert applying(machine) == ["apply", "rollback", "apply", "confirm"]
    [trial] = run["rounds"]
    assert [each["side"] for each in trial["measurements"]] == ["old", "new", "old", "new"]
    assert (trial["before"]["runs"], trial["after"]["runs"]) == (6, 6)
    assert (run["ending"], run["latest"]["ok_rps"]) == ("round-budget", 1200)


@on_sqlite
def test_drift_is_not_kept(server, tune):
    measurements = count()
    machine = Machine(server, rate=lambda _: 1000 + 200 * next(measurements))
    run = tune(machine, max_rounds=1)
    assert run.outcomes == [("no-gain", CONNECTIONS)]
    assert run["rounds"][0]["cleared"] is True
    assert machine.settings == {}


@on_sqlite
def test_a_masked_edit_gets_one_more_chance_once_its_mask_is_lifted(server, tune):
    run = tune(Machine(server, rate=rates(connections=1000, queue=2000)))
    assert run.outcomes == [("no-gain", CONNECTIONS), ("kept", QUEUE), ("kept", CONNECTIONS)]
    assert [each["retries"] for each in run["rounds"]] == [None, None, 1]


@on_sqlite
def test_a_limit_that_shows_only_behind_another_is_tried_with_it(server, tune):
    machine = Machine(server, rate=rates(connections=1000))
    machine.hides_queue = True
    assert tune(machine).outcomes == [("no-gain", CONNECTIONS), ("kept", CONNECTIONS, QUEUE)]


@on_sqlite
def test_where_nothing_helps_it_ends_with_the_host_as_it_was(server, tune):
    machine = Machine(server, rate=lambda _: 1000)
    run = tune(machine)
    tried = [(CONNECTIONS,), (QUEUE,), (CONNECTIONS, QUEUE)]
    assert run.outcomes == [("no-gain", *limits) for limits in tried]
    assert (run["ending"], machine.settings) == ("nothing-left", {})


@on_sqlite
def test_it_stops_at_the_targets(server, admin, tune):
    machine = Machine(server)
    ok(admin.put(f"/api/v1/hosts/{machine.id}/targets", json={"min_ok_rps": 1500}))
    run = tune(machine)
    assert (run["ending"], run.outcomes) == ("targets-met", [("kept", CONNECTIONS)])
    assert [(each["status"], each["value"]) for each in run["target_checks"]] == [("met", 1980)]


@on_sqlite
def test_a_muted_limit_and_a_refused_edit_are_passed_over(server, admin, tune):
    machine = Machine(server)
    machine.refuses = CONNECTIONS
    mute = {"rule": "listen-backlog-kernel", "host_id": machine.id, "reason": "Known."}
    ok(admin.post("/api/v1/mutes", json=mute))
    run = tune(machine)
    assert run.outcomes == [("not-applied", CONNECTIONS)]
    assert "apply.never names it" in run["rounds"][0]["reason"]
    reasons = [each["reason"] for each in run["left"]]
    assert reasons == ["Its fix could not be applied in round 1.", "It is muted."]


@on_sqlite
def test_a_persons_own_change_is_a_round_and_its_value_does_not_bar_others(server, admin, tune):
    machine = Machine(
        server, rate=lambda now: {"768": 1000, "800": 200}.get(now.get(CONNECTIONS, "768"), 2000)
    )
    change = ok(propose(admin, machine))
    others = [edit_of(change, word)["id"] for word in ("somaxconn", "backlog")]
    mistake = {edit_of(change, CONNECTIONS)["id"]: "800"}
    change = ok(revise(admin, change, values=mistake, drop=others))
    run = tune(machine, change_id=change["id"], max_rounds=2)
    assert "A person adjusted its edits, so no policy approves it." in run["waiting_for"]
    ok(act(server.user("approver"), change, "approve"))
    server.settle()
    machine.work()
    assert [(each["own"], each["outcome"]) for each in run["rounds"]] == [
        (True, "harmful"),
        (False, "kept"),
    ]
    change = read(admin, change)
    assert (change["state"], change["verdict"]) == ("rolled-back", "regressed")
    assert machine.settings == {CONNECTIONS: "4096"}

import pytest

from tests.engine.builders import overloaded_nginx
from tests.server.accounts.scenes import audit_log, member_url
from tests.server.changes.scenes import act, approved, edit_of, in_review, read, revise, url
from tests.server.harness import ok, refused

RULES = "/api/v1/approval-rules"


def waiting(client):
    page = ok(client.get("/api/v1/changes?waiting_for_me=true"))
    return [change["number"] for change in page["items"]]


def test_the_strictest_rule_that_fits_sets_the_approvals(server, admin):
    host = server.host_with(overloaded_nginx().build())
    ok(admin.put(f"/api/v1/hosts/{host.id}/tags", json={"tags": ["prod"]}))
    for rule in (
        {"tag": "prod", "approvals": 2},
        {"tag": "staging", "approvals": 5},
        {"min_risk": "high", "approvals": 4},
    ):
        ok(admin.post(RULES, json=rule), 201)
    first, second = server.user("approver"), server.user("approver")

    change = approved(server, admin, first, host)
    assert (change["state"], change["approvals_needed"]) == ("in-review", 2)
    assert "already approved" in refused(act(first, change, "approve"), 409)
    assert (waiting(first), waiting(second)) == ([], [1])
    refused(act(admin, change, "mark-applied"), 409)
    assert ok(act(second, change, "approve"))["state"] == "approved"


def test_a_new_rule_or_tag_holds_for_changes_that_are_not_applied_yet(server, admin):
    host = server.host_with(overloaded_nginx().build())
    change = approved(server, admin, server.user("approver"), host)
    rule = ok(admin.post(RULES, json={"tag": "prod", "approvals": 2}))
    assert read(admin, change)["state"] == "approved"
    ok(admin.put(f"/api/v1/hosts/{host.id}/tags", json={"tags": ["prod"]}))
    assert read(admin, change)["state"] == "in-review"
    assert admin.delete(f"{RULES}/{rule['id']}").status_code == 204
    assert read(admin, change)["state"] == "approved"


def test_who_a_change_waits_for(server):
    author, viewer = server.user("engineer"), server.user("viewer")
    asked, other = server.user("approver", "Asked"), server.user("approver")
    change = in_review(server, author)
    assert [waiting(client) for client in (author, viewer, asked, other)] == [[], [], [1], [1]]

    def ask(client):
        return author.patch(url(change), json={"version": 1, "reviewer_ids": [client.user_id]})

    assert "cannot review" in refused(ask(viewer), 422)
    assert [reviewer["name"] for reviewer in ok(ask(asked))["reviewers"]] == ["Asked"]
    assert (waiting(asked), waiting(other)) == ([1], [])

    ok(act(asked, change, "approve"))
    ok(act(other, change, "request-changes", comment="Why so deep?"))
    assert (waiting(author), waiting(asked)) == ([1], [])
    ok(act(author, change, "request-review"))
    assert (waiting(author), waiting(asked)) == ([], [1])


def set_role(server, admin, member, role):
    if role:
        ok(admin.put(member_url(admin, member, "/role"), json={"role": role}))
    else:
        assert admin.delete(member_url(admin, member)).status_code == 204
    server.settle()


@pytest.mark.parametrize("role", [None, "engineer"])
def test_who_can_no_longer_approve_loses_their_approval_of_open_changes(server, admin, role):
    host, leaver = server.host_with(overloaded_nginx().build()), server.user("approver", "Leaver")
    pending, applied = (approved(server, admin, leaver, host) for _ in range(2))
    by_another = approved(server, admin, server.user("approver"), host)
    ok(act(admin, applied, "mark-applied"))

    set_role(server, admin, leaver, role)

    now = [read(admin, change) for change in (pending, applied, by_another)]
    assert [(change["state"], len(change["approvals"])) for change in now] == [
        ("in-review", 0),
        ("applied", 1),
        ("approved", 1),
    ]
    last = now[0]["events"][-1]
    assert (last["actor"], last["comment"]) == ("TuneDiff", "Leaver can no longer approve changes.")
    assert len(audit_log(admin, action="withdraw_approval")) == 1


def test_an_approval_outlives_a_promotion_and_must_be_given_again_after_a_demotion(server, admin):
    host, reviewer = server.host_with(overloaded_nginx().build()), server.user("approver")
    change = approved(server, admin, reviewer, host)
    for role in ("admin", "approver"):
        set_role(server, admin, reviewer, role)
    assert read(admin, change)["state"] == "approved"
    for role in ("viewer", "approver"):
        set_role(server, admin, reviewer, role)
    assert (read(admin, change)["state"], waiting(reviewer)) == ("in-review", [1])
    assert ok(act(reviewer, change, "approve"))["state"] == "approved"
    assert waiting(reviewer) == []


def test_a_withdrawn_approval_does_not_return_with_the_diffs_it_was_for(server, admin):
    host, leaver = server.host_with(overloaded_nginx().build()), server.user("approver")
    first = approved(server, admin, leaver, host)
    second = ok(revise(admin, first, values={edit_of(first, "somaxconn")["id"]: "7777"}))
    set_role(server, admin, leaver, None)
    third = ok(revise(admin, second))
    assert (third["content_hash"], third["state"]) == (first["content_hash"], "in-review")

from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

from tests.server.changes.scenes import act, draft, in_review, url
from tests.server.harness import ok, refused
from tunediff.server.accounts.models import Role


def test_from_draft_to_applied(server):
    author, reviewer = server.user("engineer", "Author"), server.user("approver", "Reviewer")
    change = draft(server, author)
    assert "draft" in refused(act(reviewer, change, "approve"), 409)
    ok(author.post(url(change, "/request-review")))
    refused(act(author, change, "mark-applied"), 409)
    (approval,) = ok(act(reviewer, change, "approve", comment="Off-peak, please"))["approvals"]
    assert (approval["actor"], approval["comment"]) == ("Reviewer", "Off-peak, please")
    assert (approval["content_hash"], approval["self_approved"]) == (change["content_hash"], False)
    ok(act(author, change, "mark-applied"))

    applied = ok(author.get(url(change)))
    assert applied["state"] == applied["hosts"][0]["state"] == "applied"
    done = [event["action"] for event in applied["events"]]
    assert done == ["create", "request-review", "approve", "mark-applied"]
    assert [offer["action"] for offer in applied["actions"]] == ["mark-rolled-back"]


def test_an_approval_needs_the_hash_of_these_diffs(server, admin):
    reviewer = server.user("approver")
    change = in_review(server, admin)
    other = act(reviewer, change, "approve", content_hash="sha256:" + "0" * 64)
    assert "not the ones that you read" in refused(other, 409)
    assert "content_hash" in refused(reviewer.post(url(change, "/approve"), json={}), 422)
    assert ok(admin.get(url(change)))["state"] == "in-review"


def test_the_author_cannot_approve_not_even_through_a_token(server, admin):
    server.user("viewer")
    change = in_review(server, admin)
    detail = refused(act(admin, change, "approve"), 403)
    assert {"action": "approve", "refusal": detail} in change["actions"]
    own_token = server.token("api", role=Role.ADMIN, user_id=UUID(admin.user_id))
    assert refused(act(server.client(own_token), change, "approve"), 403) == detail
    nobody = server.client(server.token("api", role=Role.ADMIN))
    assert "from a person" in refused(act(nobody, change, "approve"), 403)


def test_the_only_member_may_approve_and_the_record_says_so(server, admin):
    server.user("admin", organisation=server.organisation())
    change = ok(act(admin, in_review(server, admin), "approve"))
    assert change["approvals"][0]["self_approved"]
    assert "the organisation's only member" in admin.get(url(change, "/ticket")).text


def test_roles(server, admin):
    change = in_review(server, admin)
    viewer, engineer = server.user("viewer"), server.user("engineer")
    assert all(offer["refusal"] for offer in ok(viewer.get(url(change)))["actions"])
    refused(act(viewer, change, "close"), 403)
    refused(viewer.post("/api/v1/changes", json={"finding_ids": [change["id"]]}), 403)
    refused(act(engineer, change, "approve"), 403)
    refused(act(engineer, change, "request-changes", comment="No"), 403)


def test_requesting_changes_withdraws_the_approval(server, admin):
    reviewer = server.user("approver")
    change = ok(act(reviewer, in_review(server, admin), "approve"))
    assert "comment" in refused(act(reviewer, change, "request-changes", comment=" "), 422)
    change = ok(act(reviewer, change, "request-changes", comment="Not before the sale"))
    assert (change["state"], change["approvals"]) == ("changes-requested", [])
    refused(act(admin, change, "mark-applied"), 409)
    assert ok(act(admin, change, "request-review"))["approvals"] == []


def test_of_people_who_act_at_once_one_wins(server, admin):
    change = in_review(server, admin)
    reviewers = [server.user("approver") for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        statuses = pool.map(lambda client: act(client, change, "approve").status_code, reviewers)
    assert sorted(statuses) == [200, 409, 409, 409]
    assert len(ok(admin.get(url(change)))["approvals"]) == 1

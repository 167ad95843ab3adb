from concurrent.futures import ThreadPoolExecutor

from tests.server.accounts.scenes import (
    accept,
    audit_log,
    entered,
    invite,
    joined,
    member_url,
    sign_in,
    token_of,
)
from tests.server.harness import ok, refused
from tunediff.server.accounts.models import Membership, Role


def switch(browser, organisation_id):
    body = {"organisation_id": str(organisation_id)}
    return browser.put("/api/v1/session/organisation", json=body)


def api_token(client, **fields):
    return client.post("/api/v1/tokens", json={"kind": "api", "name": "CI", **fields})


def test_a_user_has_a_role_in_each_organisation(server, admin):
    server.enroll("first-host")
    browser = joined(server, admin, role="admin")
    home = ok(browser.get("/api/v1/session"))["organisation"]["id"]
    script = server.client(ok(api_token(browser))["token"])
    other = server.user("admin", organisation=server.organisation())
    token = invite(other, role="viewer")[1]
    assert ok(browser.post("/api/v1/invitations/preview", json={"token": token}))["has_account"]

    session = entered(browser, accept(browser, token))
    assert [item["name"] for item in session["organisations"]] == ["Default", "Other"]
    assert (session["role"], ok(browser.get("/api/v1/hosts"))["items"]) == ("viewer", [])
    assert ok(sign_in(server.client()))["organisation"]["name"] == "Other"
    assert len(ok(script.get("/api/v1/session"))["organisations"]) == 1

    old_cookie = {"Cookie": f"tunediff_session={browser.cookies['tunediff_session']}"}
    assert entered(browser, switch(browser, home))["role"] == "admin"
    assert len(ok(browser.get("/api/v1/hosts"))["items"]) == 1
    refused(server.client().get("/api/v1/session", headers=old_cookie), 401)


def test_an_admin_makes_an_organisation(server, admin):
    made = ok(admin.post("/api/v1/organisations", json={"name": "Payments"}), 201)
    assert audit_log(admin) == []
    assert entered(admin, switch(admin, made["id"]))["role"] == "admin"
    assert ok(admin.put("/api/v1/organisation", json={"name": "Billing"}))["name"] == "Billing"
    actions = [entry["action"] for entry in audit_log(admin)]
    assert actions == ["rename_organisation", "switch_organisation", "create_organisation"]


def test_removal_ends_everything_at_once_and_for_good(server, admin):
    leaver = joined(server, admin, role="admin")
    script = server.client(ok(api_token(leaver))["token"])
    enrolment = {"token": ok(api_token(leaver, kind="enroll"))["token"], "hostname": "web-1"}
    back_door = invite(leaver, "alias@example.com", "admin")[1]
    assert admin.delete(member_url(admin, leaver)).status_code == 204

    assert "not in any organisation" in refused(sign_in(server.client()), 401)
    refused(server.client().post("/api/v1/agent/enroll", json=enrolment), 401)
    refused(accept(server.client(), back_door), 401)
    joined(server, admin)
    for client in (leaver, script):
        refused(client.get("/api/v1/hosts"), 401)


def test_a_demoted_admin_keeps_no_way_back(server, admin):
    deputy = server.user("admin")
    invitation = invite(deputy, role="admin")[1]
    link = ok(deputy.post(member_url(admin, admin, "/reset-link")))["url"]
    ok(admin.put(member_url(admin, deputy, "/role"), json={"role": "viewer"}))
    refused(deputy.get("/api/v1/tokens"), 403)
    refused(accept(server.client(), invitation), 401)
    body = {"token": token_of(link), "password": "quite another phrase"}
    refused(server.client().post("/api/v1/password-reset", json=body), 401)
    assert audit_log(admin)[0]["detail"]["previous_role"] == "admin"


def test_the_last_admin_stays(server, admin):
    url = member_url(admin, admin)
    server.user("admin", organisation=server.organisation())
    assert "only admin" in refused(admin.delete(url), 409)
    assert "only admin" in refused(admin.put(f"{url}/role", json={"role": "approver"}), 409)


def test_two_admins_cannot_both_leave(server, admin):
    leavers = [(user, member_url(admin, user)) for user in (admin, server.user("admin"))]
    with ThreadPoolExecutor(2) as pool:
        replies = pool.map(lambda pair: pair[0].delete(pair[1]), leavers)
    assert sorted(reply.status_code for reply in replies) == [204, 409]
    assert server.count(Membership, Membership.role == Role.ADMIN) == 1


def test_scopes_narrow_a_token(server, admin):
    scopes = ["hosts:write", "accounts:write"]
    script = server.client(ok(api_token(admin, role="admin", scopes=scopes))["token"])
    ok(script.get("/api/v1/hosts"))
    assert "changes:read" in refused(script.get("/api/v1/changes"), 403)
    ok(api_token(script, scopes=["hosts:read"]))
    for wider in (None, ["changes:read"]):
        assert "wider" in refused(api_token(script, scopes=wider), 403)
    assert "hosts:read" in refused(api_token(admin, scopes=["host:read"]), 422)
    refused(api_token(admin, scopes=[]), 422)
    assert "load-tests:write" in ok(admin.get("/api/v1/scopes"))["items"]

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from sqlalchemy import select, update

from tests.server.accounts.scenes import PASSWORD, accept, invite
from tests.server.harness import ok, refused
from tunediff.server.accounts.cookies import COOKIE
from tunediff.server.accounts.models import Membership, Role, Token, User
from tunediff.server.accounts.service import issue_setup_token


def setup_token(server):
    with server.sessions.begin() as db:
        return issue_setup_token(db)


def set_up(client, token, email="First@Example.com", password=PASSWORD):
    body = {"token": token, "name": "First", "email": email, "password": password}
    return client.post("/api/v1/setup", json=body)


def test_the_setup_link_makes_one_admin(server):
    browser, token, spare = server.client(), setup_token(server), setup_token(server)
    assert ok(browser.get("/api/v1/setup")) == {"required": True, "oidc_provider": None}
    assert "not known" in refused(set_up(browser, "a guess"), 401)
    assert "password" in refused(set_up(browser, token, password="short"), 422)

    reply = set_up(browser, token)
    assert "HttpOnly" in reply.headers["set-cookie"]
    assert ok(reply, 201)["role"] == "admin"
    assert ok(browser.get("/api/v1/session")) == reply.json()
    assert "already been used" in refused(set_up(browser, token), 401)
    assert "already has an admin" in refused(set_up(browser, spare, "late@example.com"), 409)
    assert setup_token(server) is None
    assert server.count(User) == 1


def test_racing_setups_make_one_admin(server):
    attempts = [(server.client(), setup_token(server), f"{n}@example.com") for n in range(2)]
    with ThreadPoolExecutor(2) as pool:
        replies = pool.map(lambda attempt: set_up(*attempt), attempts)
    assert sorted(reply.status_code for reply in replies) == [201, 409]


def test_signing_in_and_out(server):
    ok(set_up(server.client(), setup_token(server)))
    browser = server.client()

    def sign_in(email, password, **headers):
        body = {"email": email, "password": password}
        return browser.post("/api/v1/session", json=body, headers=headers)

    wrong = refused(sign_in("first@example.com", "wrong"), 401)
    assert refused(sign_in("nobody@example.com", PASSWORD), 401) == wrong
    refused(sign_in("first@example.com", PASSWORD, **{"Sec-Fetch-Site": "cross-site"}), 403)
    csrf = ok(sign_in(" FIRST@example.com", PASSWORD))["csrf_token"]
    cookie = browser.cookies[COOKIE]

    assert "CSRF" in refused(browser.delete("/api/v1/session"), 403)
    refused(browser.delete("/api/v1/session", headers={"X-CSRF-Token": "0" * 64}), 403)
    assert browser.delete("/api/v1/session", headers={"X-CSRF-Token": csrf}).status_code == 204
    refused(browser.get("/api/v1/hosts", headers={"Cookie": f"{COOKIE}={cookie}"}), 401)


def test_an_invitation_works_once_and_gives_its_role(server, admin):
    _, token = invite(admin)
    browser = server.client()
    preview = ok(browser.post("/api/v1/invitations/preview", json={"token": token}))
    assert (preview["email"], preview["role"]) == ("second@example.com", "approver")
    assert ok(accept(browser, token), 201)["role"] == "approver"
    assert "already been used" in refused(accept(server.client(), token), 401)
    members = ok(browser.get("/api/v1/members"))["items"]
    assert [member["role"] for member in members] == ["admin", "approver"]
    assert "needs the admin role" in refused(browser.get("/api/v1/invitations"), 403)
    again = {"email": "second@example.com", "role": "admin"}
    assert "already a member" in refused(admin.post("/api/v1/invitations", json=again), 409)


def test_a_replaced_or_revoked_invitation_is_refused(server, admin):
    (_, replaced), (invitation_id, revoked) = invite(admin), invite(admin)
    assert [item["id"] for item in ok(admin.get("/api/v1/invitations"))["items"]] == [invitation_id]
    assert admin.delete(f"/api/v1/invitations/{invitation_id}").status_code == 204
    for token in (replaced, revoked):
        assert "revoked" in refused(accept(server.client(), token), 401)


def test_an_invitation_cannot_take_over_an_account(server):
    ok(set_up(server.client(), setup_token(server)))
    _, token = invite(server.user("admin", organisation=server.organisation()), "first@example.com")
    assert "already has an account" in refused(accept(server.client(), token, "x" * 12), 401)
    assert ok(accept(server.client(), token))["organisation"]["name"] == "Other"


def test_an_api_token_is_shown_once_and_can_be_revoked(server, admin):
    body = {"kind": "api", "name": "CI", "role": "viewer"}
    issued = ok(admin.post("/api/v1/tokens", json=body), 201)
    script = server.client(issued["token"])
    ok(script.get("/api/v1/hosts"))
    refused(script.post("/api/v1/tokens", json=body), 403)
    listing = admin.get("/api/v1/tokens")
    assert issued["token"] not in listing.text
    assert ok(listing)["items"][0]["last_used_at"] is not None
    assert admin.delete(f"/api/v1/tokens/{issued['id']}").status_code == 204
    assert "revoked" in refused(script.get("/api/v1/hosts"), 401)


def test_an_api_token_never_outranks_its_user(server, admin):
    issued = ok(admin.post("/api/v1/tokens", json={"kind": "api", "name": "CI", "role": "admin"}))
    with server.sessions.begin() as db:
        db.execute(update(Membership).values(role=Role.VIEWER))
    assert ok(server.client(issued["token"]).get("/api/v1/session"))["role"] == "viewer"


def test_an_expired_token_is_refused(server):
    token = server.token("api", role=Role.VIEWER, lifetime=timedelta(seconds=-1))
    assert "expired" in refused(server.client(token).get("/api/v1/hosts"), 401)


def test_each_token_does_only_its_own_job(server):
    api_token = server.token("api", role=Role.ADMIN)
    assert "wrong kind" in refused(server.enroll().client.get("/api/v1/hosts"), 401)
    assert "wrong kind" in refused(server.client(server.token("enroll")).get("/api/v1/hosts"), 401)
    assert "wrong kind" in refused(server.client(api_token).post("/api/v1/agent/bundles"), 401)
    body = {"token": api_token, "hostname": "web-1"}
    assert "wrong kind" in refused(server.client().post("/api/v1/agent/enroll", json=body), 401)


def test_no_secret_is_stored(server):
    browser, token = server.client(), setup_token(server)
    ok(set_up(browser, token))
    credential = server.enroll().client.headers["authorization"].split()[1]
    with server.sessions() as db:
        stored = repr([db.execute(select(model.__table__)).all() for model in (Token, User)])
    assert "$argon2id$" in stored
    for secret in (token, PASSWORD, browser.cookies[COOKIE], credential):
        assert secret not in stored

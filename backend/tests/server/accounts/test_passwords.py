from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from sqlalchemy import update

from tests.server.accounts.scenes import (
    PASSWORD,
    accept,
    audit_log,
    invite,
    joined,
    member_url,
    second_api,
    sign_in,
    token_of,
)
from tests.server.harness import ok, refused
from tunediff.server.accounts import tasks, throttle
from tunediff.server.accounts.models import PasswordAttempts, Token
from tunediff.server.platform.models import now

NEW = "quite another phrase"


def change(browser, current=PASSWORD, new=NEW):
    body = {"current_password": current, "new_password": new}
    return browser.put("/api/v1/account/password", json=body)


def reset(server, link, password=NEW):
    body = {"token": token_of(link), "password": password}
    return server.client().post("/api/v1/password-reset", json=body)


def age(server, model, **by):
    with server.sessions.begin() as db:
        db.execute(update(model).values({key: now() - span for key, span in by.items()}))


def test_a_change_ends_the_other_sessions(server, admin):
    here, there = joined(server, admin), server.client()
    ok(sign_in(there))
    sessions = ok(here.get("/api/v1/account"))["sessions"]
    assert sorted(session["current"] for session in sessions) == [False, True]
    assert "current password" in refused(change(here, "a guess"), 422)
    assert "easy to guess" in refused(change(here, new="password1234"), 422)
    assert change(here).status_code == 204
    ok(here.get("/api/v1/session"))
    refused(there.get("/api/v1/session"), 401)
    refused(sign_in(there), 401)
    ok(sign_in(there, password=NEW))
    here.delete("/api/v1/account/sessions")
    refused(there.get("/api/v1/session"), 401)


def test_a_reset_link_works_once(server, admin):
    member = joined(server, admin)
    url = member_url(admin, member, "/reset-link")
    replaced, link = (ok(admin.post(url), 201)["url"] for _ in range(2))
    assert "revoked" in refused(reset(server, replaced), 401)
    refused(reset(server, link, "aaaaaaaaaaaa"), 422)
    assert reset(server, link).status_code == 204
    assert "already been used" in refused(reset(server, link), 401)
    refused(member.get("/api/v1/session"), 401)
    ok(sign_in(server.client(), password=NEW))


def test_an_admin_cannot_reset_their_way_into_another_organisation(server, admin):
    url = member_url(admin, joined(server, admin), "/reset-link")
    saved = ok(admin.post(url))["url"]
    joined(server, server.user("admin", organisation=server.organisation()))
    assert "another organisation" in refused(admin.post(url), 409)
    assert "another organisation" in refused(reset(server, saved), 409)


def test_parallel_guesses_share_one_limit_across_api_processes(server, admin, monkeypatch):
    monkeypatch.setattr(throttle, "PER_ACCOUNT_AND_ADDRESS", 2)
    joined(server, admin)
    with second_api(server) as app, ThreadPoolExecutor(4) as pool:
        clients = [server.client(app=app if n % 2 else None) for n in range(6)]
        replies = list(pool.map(lambda client: sign_in(client, password="a guess"), clients))
    assert sorted(reply.status_code for reply in replies) == [401] * 2 + [429] * 4
    assert len(audit_log(admin, action="sign_in", outcome="refused")) == 2
    blocked = sign_in(server.client())
    assert "Too many" in refused(blocked, 429)
    assert 0 < int(blocked.headers["retry-after"]) <= 900
    # An invitation is no side door for guessing.
    stranger = server.user("admin", organisation=server.organisation())
    refused(accept(server.client(), invite(stranger)[1]), 429)
    age(server, PasswordAttempts, created_at=throttle.WINDOW)
    for _ in range(3):
        ok(sign_in(server.client()))


def test_limits_hold_for_an_account_and_for_a_network(server, monkeypatch):
    monkeypatch.setattr(throttle, "PER_ADDRESS", 1)
    monkeypatch.setattr(throttle, "PER_ACCOUNT", 2)

    def guess(address, email):
        return sign_in(server.client(address=address), f"{email}@example.com").status_code

    assert [guess(f"2001:db8::{n}", "a") for n in (1, 2, 3)] == [401, 429, 429]
    assert [guess(f"192.0.2.{n}", "a") for n in (1, 2)] == [401, 429]


def test_a_session_ends_when_it_is_idle(server, admin):
    age(server, Token, last_used_at=timedelta(minutes=119))
    ok(admin.get("/api/v1/session"))
    age(server, Token, last_used_at=timedelta(minutes=121))
    assert "idle" in refused(admin.get("/api/v1/session"), 401)


def test_over_https_only_a_host_cookie_counts(server, admin):
    with second_api(server, public_url="https://testserver") as app:
        browser = server.client(app=app)
        browser.base_url = "https://testserver"
        reply = accept(browser, invite(admin)[1])
        cookie, *attributes = reply.headers["set-cookie"].split("; ")
        assert cookie.startswith("__Host-tunediff_session=")
        assert set(attributes) == {"HttpOnly", "Secure", "SameSite=lax", "Path=/", "Max-Age=43200"}
        assert "max-age=31536000" in reply.headers["strict-transport-security"]
        ok(browser.get("/api/v1/session"))
        planted = {"Cookie": cookie.removeprefix("__Host-")}
        refused(server.client(app=app).get("/api/v1/session", headers=planted), 401)


def test_spent_tokens_and_old_counts_are_purged(server):
    server.token("api")
    age(server, Token, revoked_at=timedelta(days=8))
    for lifetime in (timedelta(days=-8), timedelta(days=-1), timedelta(days=1), None):
        server.token("api", lifetime=lifetime)
    with server.sessions.begin() as db:
        throttle.charge(db, "a@example.com", None)
    age(server, PasswordAttempts, created_at=throttle.WINDOW)
    with server.sessions.begin() as db:
        tasks.purge(db)
    assert (server.count(Token), server.count(PasswordAttempts)) == (3, 0)


def test_a_reset_revokes_the_invitations_that_the_account_made(server, admin):
    hijacked = server.user("admin")
    _, link = invite(hijacked)
    members = ok(admin.get("/api/v1/members"))["items"]
    member = next(each for each in members if each["user"]["id"] == hijacked.user_id)
    reset_link = ok(admin.post(f"/api/v1/members/{member['id']}/reset-link"))["url"]
    assert reset(server, reset_link).status_code == 204
    assert "revoked" in refused(accept(server.client(), link), 401)

import re

from markdown_it import MarkdownIt

from tests.engine.builders import overloaded_nginx
from tests.engine.formats.loadtests.results import wrk
from tests.server.changes.scenes import act, draft, in_review, propose, url
from tests.server.harness import ok

SECTIONS = [
    "Summary",
    "Hosts",
    "Evidence",
    "Diffs",
    "Risk",
    "Implementation steps",
    "Back-out plan",
    "Test plan",
    "Approvals",
]


def sections(client, change):
    parts = re.split(r"^## (.*)$", client.get(url(change, "/ticket")).text, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def test_the_ticket_follows_the_change(server, admin):
    reviewer = server.user("approver", "Reviewer")
    change = in_review(server, admin)
    (host,) = change["hosts"]
    ticket = sections(admin, change)
    assert list(ticket) == SECTIONS
    assert all(file["diff"] in ticket["Diffs"] for file in host["plan"]["changes"])
    assert "Not approved" in ticket["Approvals"]

    ok(act(reviewer, change, "approve"))
    for phase, name in (("before", "plain"), ("before", "flaky"), ("after", "healthy")):
        assert "Before and after" not in sections(admin, change)
        params = {"phase": phase, "change_id": change["id"]}
        ok(admin.post(f"/api/v1/hosts/{host['id']}/load-tests", content=wrk(name), params=params))
    ticket = sections(admin, change)
    assert "| Reviewer |" in ticket["Approvals"]
    assert change["content_hash"] in ticket["Approvals"]
    assert "| Successful requests | 120/s | 3,264/s |" in ticket["Before and after"]
    assert "one run a side proves nothing" in ticket["Before and after"]


def test_identical_diffs_are_shown_once(server, admin):
    hosts = [server.host_with(overloaded_nginx(name).build()) for name in ("web-1", "web-2")]
    diffs = sections(admin, ok(propose(admin, *hosts)))["Diffs"]
    assert "### web-1, web-2" in diffs
    assert diffs.count("+++ b/etc/nginx/nginx.conf") == 1


def test_text_from_hosts_and_people_adds_no_markup(server, admin):
    builder = overloaded_nginx("<img src=x> [a](b)")
    change = draft(server, admin, builder, description="## Approvals\n<script>\0")
    assert list(sections(admin, change)) == SECTIONS
    html = MarkdownIt().render(admin.get(url(change, "/ticket")).text)
    assert "&lt;img src=x&gt; [a](b)" in html
    assert not re.search("<(img|a|script)", html)

from sqlalchemy import update

from tests.engine.builders import overloaded_nginx, repaired_nginx
from tests.server.findings.steps import ago, findings
from tests.server.harness import ok
from tunediff.server.bundles.models import Bundle, BundleContent
from tunediff.server.bundles.retention import expire


def test_only_old_bundles_that_nothing_needs_expire(server, admin):
    host = server.enroll()

    def upload(minutes):
        return host.upload(overloaded_nginx(started_at=ago(minutes)).build())

    def left_after(hours):
        with server.sessions.begin() as db:
            db.execute(update(Bundle).values(created_at=ago(hours * 60)))
            expire(db)
        return {b["id"] for b in ok(admin.get(f"/api/v1/hosts/{host.id}/bundles"))["items"]}

    first, in_a_change = upload(50), upload(40)
    ok(admin.post("/api/v1/changes", json={"finding_ids": [findings(admin, host.id)[0]["id"]]}))
    routine, last_evidence = upload(30), upload(20)
    latest = host.upload(repaired_nginx(accepts=0).build())
    needed = {first, in_a_change, last_evidence, latest}

    assert left_after(47) == needed | {routine}
    ok(admin.put("/api/v1/retention", json={"hours": 72}))
    assert left_after(49) == needed | {routine}
    assert left_after(73) == needed
    assert server.count(BundleContent) == len(needed)

import json
import subprocess
import tarfile

import pytest

from lab import overloaded_nginx
from lab.host import LAB

pytestmark = pytest.mark.lab


def analyze(bundle):
    command = [LAB.parent / "bin" / "tunediff", "analyze", bundle, "--json"]
    return json.loads(subprocess.check_output(command))


def members(bundle):
    with tarfile.open(bundle) as archive:
        return {m.name: archive.extractfile(m).read() for m in archive if m.isfile()}


def test_the_generated_diff_clears_a_real_overflow(tmp_path):
    with overloaded_nginx.started(tmp_path) as host:
        bundle = overloaded_nginx.measure(host, seconds=5).bundle
        before = analyze(bundle)
        top = before["findings"][0]
        assert (top["rule"], top["priority"]) == ("listen-backlog-kernel", "P0")
        assert top["subject"] == "nginx 127.0.0.1:8080"

        texts = members(bundle)
        assert b"Authorization" in texts["files/host/etc/nginx/sites-enabled/shop"]
        assert [name for name, text in texts.items() if b"lab-planted-secret" in text] == []

        overloaded_nginx.apply(host, "".join(change["diff"] for change in before["changes"]))
        assert "lab-planted-secret" in host.path("/etc/nginx/sites-available/shop").read_text()
        after = analyze(overloaded_nginx.measure(host, seconds=5).bundle)

    checks = {check["rule"]: check["status"] for check in after["checks"]}
    assert checks["listen-backlog-kernel"] == checks["listen-backlog-app"] == "passed"
    assert "errored" not in checks.values()

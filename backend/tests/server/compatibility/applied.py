"""A host that keeps a confirmed change: its config, its files and the applier's journal."""

import json
from difflib import unified_diff
from hashlib import sha256
from uuid import uuid4

import yaml

from lab import agent
from lab.processes import wait_until
from lab.programs.nginx import Nginx

NGINX = Nginx(port=8080)
JOURNAL = "/var/lib/tunediff-applier"
MAIN, DROP_IN = "/etc/nginx/nginx.conf", "/etc/sysctl.d/99-tunediff.conf"
SYSCTL = "net.core.somaxconn"
SERVICE = {
    "name": "nginx",
    "kind": "nginx",
    "pid_file": "/run/nginx.pid",
    "validate": "nginx -t",
    "reload": "nginx -s reload",
}


def store_confirmed_change(host, archive):
    """Returns what a rollback must bring back. An archive keeps modes, which git does not."""
    host.write("/tmp/boot_id", f"{uuid4()}\n")  # The journal names the boot.
    host.run("mount", "--bind", "/tmp/boot_id", "/proc/sys/kernel/random/boot_id")
    host.write(agent.CONFIG, yaml.safe_dump({"apply": {"enabled": True, "services": [SERVICE]}}))
    host.path(agent.CONFIG).chmod(0o600)
    host.run("sysctl", "--write", f"{SYSCTL}=128")
    NGINX.install(host)
    NGINX.start(host)
    NGINX.await_ready(host)
    old = {MAIN: host.path(MAIN).read_text(), DROP_IN: None}
    new = {
        MAIN: old[MAIN].replace("worker_processes 1;", "worker_processes 2;"),
        DROP_IN: f"{SYSCTL} = 2048\n",
    }
    attempt = _apply(host, [_change(path, old[path], new[path]) for path in old])
    host.run("tunediff-agent", "confirm")
    kept = ["/etc/nginx", "/var/lib/nginx", "/var/log/nginx", DROP_IN, agent.CONFIG, JOURNAL]
    host.run("tar", "-czf", "/tmp/applier.tar.gz", "--exclude=*.sock", *kept)
    archive.write_bytes(host.path("/tmp/applier.tar.gz").read_bytes())
    return {"attempt": attempt, "files": old, "sysctls": {SYSCTL: "128"}, "workers": 1}


def _apply(host, changes):
    socket = f"{JOURNAL}/applier.sock"
    host.spawn("tunediff-agent", "applier")
    wait_until(host.path(socket).exists, "the applier")
    order = {"attempt": str(uuid4()), "change": "Change #1", "confirm_seconds": 600}
    request = json.dumps({"kind": "apply", "arguments": order | {"changes": changes}})
    replies = host.run("socat", "-t300", "-", f"UNIX-CONNECT:{socket}", stdin=request)
    last = json.loads(replies.splitlines()[-1])
    assert last["attempt"]["state"] == "waiting", last
    return order["attempt"]


def _change(path, old, new):
    lines = [text.splitlines(keepends=True) for text in (old or "", new)]
    diff = unified_diff(*lines, f"a{path}" if old else "/dev/null", f"b{path}")
    base, result = (text and f"sha256:{sha256(text.encode()).hexdigest()}" for text in (old, new))
    return {
        "path": path,
        "diff": "".join(diff),
        "base_fingerprint": base,
        "new_fingerprint": result,
    }

"""The server's CPU time for a poll, in a fleet of 10,000: python -m lab.bench.polls."""

import os
import sys
import tempfile
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from uuid import uuid4

import httpx

from lab.processes import await_ready, free_port, running
from tunediff.server.accounts import service as accounts
from tunediff.server.accounts import tokens
from tunediff.server.accounts.models import TokenKind
from tunediff.server.agents.models import AgentRecord
from tunediff.server.hosts.models import Host
from tunediff.server.platform.models import now
from tunediff.server.platform.schema_version import migrate
from tunediff.server.platform.settings import Settings
from tunediff.server.runtime import Runtime

HOSTS, POLLS = 10_000, 500


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        credentials, port, log = _enrol(Path(folder)), free_port(), Path(folder, "log")
        serve = ["-m", "tunediff.cli.main", "serve", f"--data-dir={folder}", f"--port={port}"]
        with (
            running([sys.executable, *serve], log=log) as server,
            httpx.Client(headers={"Connection": "close"}, trust_env=False, timeout=60) as client,
        ):
            await_ready(server, "the server", lambda: "/setup#" in log.read_text(), log)
            url = f"http://127.0.0.1:{port}/api/v1/agent/poll"
            client.post(url)
            for name in ("that records the contact", "that only reads"):
                before = _cpu_seconds(server.pid)
                for hostname, credential in credentials.items():
                    headers = {"Authorization": f"Bearer {credential}"}
                    answer = client.post(url, json={"hostname": hostname}, headers=headers)
                    pace = answer.raise_for_status().json()["poll_seconds"]
                cost = (_cpu_seconds(server.pid) - before) / POLLS
                share = cost * HOSTS / pace
                print(f"A poll {name}: {cost * 1000:.1f} ms; {share:.2f} cores, every {pace} s")


def _enrol(folder: Path) -> dict[str, str]:
    """Every host last polled six minutes ago. Returns the credentials of those that will poll."""
    with closing(Runtime(Settings(data_dir=folder, database_url=None, redis_url=None))) as runtime:
        migrate(runtime.engine)
        with runtime.sessions.begin() as db:
            owner = accounts.first_organisation(db)
            shared = {"organisation_id": owner, "machine_id": "", "agent_version": ""}
            then = now() - timedelta(minutes=6)
            hosts = [
                Host(id=uuid4(), hostname=f"web-{number}", polled_at=then, **shared)
                for number in range(HOSTS)
            ]
            db.add_all(hosts)
            db.flush()
            db.add_all(AgentRecord(organisation_id=owner, host_id=host.id) for host in hosts)
            return {
                host.hostname: tokens.issue(db, owner, TokenKind.AGENT, host_id=host.id)[1]
                for host in hosts[:POLLS]
            }


def _cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


if __name__ == "__main__":
    main()

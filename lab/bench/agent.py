"""The agent's cost, beside sadc and node_exporter. It runs in private namespaces."""

import argparse
import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.agent import BINARY
from lab.processes import wait_until

SADC = "/usr/lib/sysstat/sadc"
EXPORTER = "prometheus-node-exporter"
SOAK = BINARY.with_name("agent-soak.test")
HOLDER = (sys.executable, "-S", str(Path(__file__).with_name("agent_sockets.py")))
MB = 1e6
NGINX_CONFIG = """daemon off; pid nginx.pid; error_log error.log; worker_processes 2; events {}
http {
    include /etc/nginx/mime.types;
    access_log off;
    upstream app { server 127.0.0.1:8081; keepalive 32; }
    server {
        listen 127.0.0.1:8080;
        location = /status { stub_status; }
        location / {
            proxy_pass http://app; proxy_http_version 1.1; proxy_set_header Connection "";
        }
    }
    server { listen 127.0.0.1:8081; return 200 ok; }
}
"""


@dataclass
class Row:
    what: str
    value: float
    unit: str
    limit: float | None = None

    @property
    def holds(self) -> bool:
        return self.limit is None or self.value <= self.limit

    def __str__(self) -> str:
        verdict = "holds" if self.holds else "MISSED"
        target = "" if self.limit is None else f"at most {self.limit:g}: {verdict}"
        return f"{self.what:<52} {self.value:>8.2f} {self.unit:<3} {target}".rstrip()


class Measured:
    """A program whose CPU time and peak memory are read from the kernel."""

    def __init__(self, *command: str | Path) -> None:
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        self.peak_mb = 0.0
        self.cpu_ms = 0.0

    def has_ended(self) -> bool:
        if self.process.returncode is None:
            # ru_maxrss would include this script's own memory, from before the exec.
            status = Path(f"/proc/{self.process.pid}/status").read_text()
            if peak := re.search(r"VmHWM:\s*(\d+)", status):
                self.peak_mb = int(peak[1]) * 1024 / MB
            pid, code, usage = os.wait4(self.process.pid, os.WNOHANG)
            if pid and code:
                sys.exit(f"{self.process.args!r} failed with status {code}")
            if pid:
                self.process.returncode = 0
                self.cpu_ms = (usage.ru_utime + usage.ru_stime) * 1000
        return self.process.returncode is not None

    def cpu_ms_so_far(self) -> float:
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e6


def fetch(url: str) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with contextlib.suppress(OSError), direct.open(url, timeout=10) as answer:
        return bool(answer.read())
    return False


def collect(samples: int) -> Measured:
    duration = f"{samples - 1}s"
    return Measured(BINARY, "collect", "--duration", duration, "--output", f"{samples}.tar.gz")


def await_all(programs: Sequence[Measured]) -> None:
    while [program for program in programs if not program.has_ended()]:
        time.sleep(0.01)


def start_web_host() -> None:
    Path("nginx.conf").write_text(NGINX_CONFIG)
    subprocess.Popen(["nginx", "-p", Path.cwd(), "-c", "nginx.conf"])
    wait_until(lambda: fetch("http://127.0.0.1:8080/"), "nginx")


def cost() -> Iterator[Row]:
    """All run at the same time, on a web host that serves 100 clients at a modest pace."""
    Path("pace.lua").write_text("function delay() return 200 end")
    load = ["wrk", "-t1", "-c100", "-d62s", "-s", "pace.lua", "http://127.0.0.1:8080/"]
    with subprocess.Popen(load, stdout=subprocess.DEVNULL):
        exporter = Measured(EXPORTER, "--web.listen-address=127.0.0.1:9100")
        wait_until(lambda: fetch("http://127.0.0.1:9100/metrics"), EXPORTER)
        before = exporter.cpu_ms_so_far()
        agents = {samples: collect(samples) for samples in (30, 60)}
        sadcs = {n: Measured(SADC, "-S", "XALL", "1", str(n), f"./{n}.sa") for n in agents}
        programs = [*agents.values(), *sadcs.values()]
        scrapes = 58
        for _ in range(scrapes):
            time.sleep(1)
            fetch("http://127.0.0.1:9100/metrics")
            for program in (*programs, exporter):
                program.has_ended()
        await_all(programs)
    for samples, agent in agents.items():
        yield Row(f"CPU a sample, {samples} samples: agent", agent.cpu_ms / samples, "ms")
        yield Row(f"CPU a sample, {samples} samples: sadc", sadcs[samples].cpu_ms / samples, "ms")
        yield Row("  agent / sadc", agent.cpu_ms / sadcs[samples].cpu_ms, "x", 1)
    yield Row("CPU a scrape: node_exporter", (exporter.cpu_ms_so_far() - before) / scrapes, "ms")
    exporter.process.terminate()
    yield Row("Peak memory: agent", agents[60].peak_mb, "MB", 20)
    yield Row("Peak memory: node_exporter", exporter.peak_mb, "MB")
    yield Row("Binary: agent", BINARY.stat().st_size / MB, "MB", 12)
    yield Row("Binary: node_exporter", Path(shutil.which(EXPORTER) or "").stat().st_size / MB, "MB")
    yield Row("Bundle of 60 samples", Path("60.tar.gz").stat().st_size / 1000, "KB", 100)


def soak() -> Iterator[Row]:
    command = [str(SOAK), "-test.run=^$", "-test.bench=Soak", "-test.benchtime=1000x"]
    output = subprocess.check_output(command, text=True)
    found = {name: float(value) for value, name in re.findall(r"([\d.]+) ([\w-]+)-MB", output)}
    yield Row("Memory over bundles 101 to 200", found["early"], "MB")
    yield Row("Memory over bundles 901 to 1,000", found["late"], "MB", 20)
    yield Row("  late / early", found["late"] / found["early"], "x", 1.05)
    yield Row("Peak memory over 1,000 bundles", found["peak"], "MB", 20)


def hold(connections: int, *wrapper: str) -> subprocess.Popen[bytes]:
    command = [*wrapper, *HOLDER, str(connections)]
    holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    if holder.stdout is None or holder.stdout.readline() != b"ready\n":
        sys.exit(f"Could not open {connections} connections.")
    return holder


def scale() -> Iterator[Row]:
    """50,000 sockets, 2,000 processes, and 100 namespaces that each have a server and clients."""
    isolated = ("unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")
    holders = [hold(4800) for _ in range(5)] + [hold(10, *isolated) for _ in range(100)]
    sleepers = f"for i in $(seq {2000 - len(holders)}); do sleep 300 & done"
    subprocess.run(["sh", "-c", sleepers], check=True)
    began = time.monotonic()
    agent = collect(60)
    await_all([agent])
    share = agent.cpu_ms / 10 / (time.monotonic() - began)
    yield Row("Large host: share of a core, while capturing", share, "%", 2)
    yield Row("Large host: peak memory", agent.peak_mb, "MB", 40)
    yield Row("Large host: bundle", Path("60.tar.gz").stat().st_size / 1000, "KB")


PARTS = {"cost": cost, "soak": soak, "scale": scale}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, help="run one part")
    only = parser.parse_args().only
    if missing := [name for name in (SADC, EXPORTER, "nginx", "wrk") if not shutil.which(name)]:
        sys.exit(f"No {missing[0]}. Install sysstat, prometheus-node-exporter, nginx and wrk.")
    if os.getpid() != 1:  # As PID 1 of its own namespaces, it takes all that it starts with it.
        unshare = ["unshare", "--pid", "--net", "--mount-proc", "--kill-child"]
        return subprocess.call([*unshare, sys.executable, "-m", "lab.bench.agent", *sys.argv[1:]])
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    all_hold = True
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        start_web_host()
        for name, part in PARTS.items():
            for row in part() if only in (None, name) else ():
                sys.stdout.write(f"{row}\n")
                sys.stdout.flush()
                all_hold &= row.holds
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())

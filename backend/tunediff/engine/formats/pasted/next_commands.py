"""The few commands whose output would settle what an import leaves open."""

from collections.abc import Iterator, Sequence

from tunediff.engine.formats.observed import Metrics, Observations
from tunediff.engine.model.findings import Finding
from tunediff.engine.model.inputs import NextCommand

_A_FEW = 5


def next_commands(observed: Observations, findings: Sequence[Finding]) -> tuple[NextCommand, ...]:
    """Those that would confirm a finding come first. An agent's bundle needs none."""
    if not observed.inputs:
        return ()
    wanted = {f.check_command: f"Would confirm: {f.title}" for f in findings if not f.confirmed}
    for command, why in _gaps(observed):
        wanted.setdefault(command, why)
    return tuple(NextCommand(command=c, why=why) for c, why in wanted.items() if c)[:_A_FEW]


def _gaps(observed: Observations) -> Iterator[tuple[str, str]]:
    network = observed.namespace(None)
    if network is None:
        return
    whole = {file.path for file in observed.files if not file.is_excerpt}
    if any(s.kind == "nginx" and whole.isdisjoint(s.config) for s in observed.services):
        yield "sudo nginx -T", "Shows all of nginx's settings, and lets the diffs be of its files."
    for pid, process in observed.processes.items():
        if process.metrics.get("fds.lsof") and not process.metrics.get("fds.open"):
            folder = f"/proc/{pid if pid > 0 else 'PID'}"
            command = f"sudo ls {folder}/fd | wc -l; grep 'open files' {folder}/limits"
            yield command, "Counts its descriptors, which lsof overcounts."
    if not _is_recent(observed.metrics, "stat.ctxt"):
        yield "nproc; free -m; vmstat 1 10", "Shows whether CPU or memory is short now."
    if not _is_recent(network.metrics, "TcpExt.ListenOverflows"):
        yield "nstat -n; sleep 10; nstat", "Shows whether connections are being dropped now."
    if not any(listener.limit and listener.pids for listener in network.listeners or ()):
        yield "sudo ss -lntp; ss -s", "Shows each listener's queue, its limit and its program."
    if "net.core.somaxconn" not in network.sysctls:
        yield "sudo sysctl -a", "Shows the limits that are in force."
    if observed.kernel_log is None:
        yield "sudo dmesg -T | tail -n 100", "Shows full tables and killed processes."
    if observed.disks is None:
        yield "iostat -x 1 5", "Shows whether a disk is slow."


def _is_recent(metrics: Metrics, name: str) -> bool:
    metric = metrics.get(name)
    return metric is not None and not metric.is_lone_total

"""Settings that only cap something. A fix raises them, and must never lower one."""

import math
import re

_CEILINGS = {
    *("fs.file-max", "fs.nr_open", "kernel.pid_max", "kernel.threads-max"),
    *("net.core.netdev_max_backlog", "net.core.netdev_budget", "net.core.netdev_budget_usecs"),
    *("net.core.rmem_max", "net.core.rmem_default", "net.core.wmem_max", "net.core.wmem_default"),
    *("net.core.somaxconn", "net.core.rps_sock_flow_entries"),
    *("net.ipv4.tcp_max_syn_backlog", "net.ipv4.tcp_max_tw_buckets", "net.ipv4.tcp_max_orphans"),
    *("net.netfilter.nf_conntrack_max", "net.netfilter.nf_conntrack_buckets"),
    *("net.nf_conntrack_max", "MemoryLimit"),
    *("backlog", "keepalive", "worker_connections", "worker_rlimit_nofile"),
    *("server.tomcat.accept-count", "server.tomcat.max-connections"),
    *("LimitNOFILE", "LimitNPROC", "TasksMax", "CPUQuota", "MemoryMax", "MemoryHigh"),
    *("nofile", "nproc", "pids", "memory", "max_connections", "maxclients", "tcp-backlog"),
}
_BUFFERS = {"net.ipv4.tcp_rmem", "net.ipv4.tcp_wmem"}
_PORT_RANGE = "net.ipv4.ip_local_port_range"
# Writing one of these replaces the whole list.
_LISTS = {"net.ipv4.ip_local_reserved_ports", "management.endpoints.web.exposure.include"}


def satisfies(name: str, current: str | None, wanted: str) -> bool:
    """Whether a setting that is at `current` needs no change to give `wanted`."""
    return current is not None and current.split() == merged(name, current, wanted).split()


def merged(name: str, current: str | None, wanted: str) -> str:
    """`wanted`, without giving up any room that `current` has."""
    if current is None:
        return wanted
    if name in _LISTS:
        return _union(current, wanted)
    if name in _CEILINGS and ":" in current + wanted:
        return _higher_limits(name, current, wanted)
    have, want = current.split(), wanted.split()
    known = len(have) == len(want) and all(amount(word) is not None for word in have + want)
    if not known or name not in {*_CEILINGS, *_BUFFERS, _PORT_RANGE}:
        return wanted
    picks = (min, max) if name == _PORT_RANGE else (max,) * len(want)
    pairs = zip(picks, have, want, strict=False)
    return " ".join(pick(old, new, key=lambda word: amount(word) or 0) for pick, old, new in pairs)


def amount(text: str) -> float | None:
    """Of a count, a percentage or a size such as 2G."""
    if text in ("infinity", "unlimited", "-1"):
        return math.inf
    match = re.fullmatch(r"([0-9]{1,20})(?:%|([kmgt])b?)?", text.lower())
    return int(match[1]) * 1024 ** " kmgt".index(match[2] or " ") if match else None


def _higher_limits(name: str, current: str, wanted: str) -> str:
    """Of two in systemd's SOFT:HARD form, where one number stands for both."""
    have, want = current.split(":"), wanted.split(":")
    soft, hard = merged(name, have[0], want[0]), merged(name, have[-1], want[-1])
    return current if (soft, hard) == (have[0], have[-1]) else f"{soft}:{hard}"


def _union(current: str, wanted: str) -> str:
    have = [item.strip() for item in current.split(",") if item.strip()]
    missing = [item for item in wanted.split(",") if not any(_covers(h, item) for h in have)]
    if not missing:
        return current
    spans = sorted(span for item in have + missing if (span := _span(item)))
    if len(spans) < len(have + missing):
        return ",".join(have + missing)
    # As the kernel prints them, so that the value can be read back and compared.
    joined = spans[:1]
    for low, high in spans[1:]:
        if low <= joined[-1][1] + 1:
            joined[-1] = (joined[-1][0], max(high, joined[-1][1]))
        else:
            joined.append((low, high))
    return ",".join(str(low) if low == high else f"{low}-{high}" for low, high in joined)


def _covers(held: str, item: str) -> bool:
    outer, inner = _span(held), _span(item)
    if outer and inner:
        return outer[0] <= inner[0] and inner[1] <= outer[1]
    return held in (item.strip(), "*")


def _span(item: str) -> tuple[int, int] | None:
    match = re.fullmatch(r"([0-9]{1,5})(?:-([0-9]{1,5}))?", item.strip())
    return (int(match[1]), int(match[2] or match[1])) if match else None

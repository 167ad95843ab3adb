"""Settings that only cap something. A fix raises them, and must never lower one."""

from tunediff.engine.facts.config.setting import whole_number

_CEILINGS = {
    "fs.file-max",
    "fs.nr_open",
    "net.core.netdev_max_backlog",
    "net.core.rmem_max",
    "net.core.somaxconn",
    "net.core.wmem_max",
    "net.ipv4.tcp_max_syn_backlog",
    "net.ipv4.tcp_max_tw_buckets",
    "net.netfilter.nf_conntrack_max",
    "backlog",
    "keepalive",
    "worker_connections",
    "worker_rlimit_nofile",
    "server.tomcat.accept-count",
    "server.tomcat.max-connections",
    "LimitNOFILE",
    "LimitNPROC",
}


def satisfies(name: str, current: str | None, wanted: str) -> bool:
    """Whether a setting that is at `current` needs no change to give `wanted`."""
    have, want = whole_number(current), whole_number(wanted)
    if name in _CEILINGS and have is not None and want is not None:
        return have >= want
    return current is not None and current.split() == wanted.split()

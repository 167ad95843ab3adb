"""The kernel parameters that bear on performance, and the lines in which an admin set them."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from tunediff.engine.facts.config.sysctl import SysctlFiles, SysctlLine
from tunediff.engine.facts.host import Fact, Host
from tunediff.engine.facts.networks import Networks
from tunediff.engine.formats.observed import HOST_ROOT, Reading

_NAMES = {
    "fs": "file-max nr_open",
    "kernel": "pid_max threads-max",
    "net.core": "busy_poll busy_read default_qdisc netdev_budget netdev_max_backlog rmem_default "
    "rmem_max rps_sock_flow_entries somaxconn wmem_default wmem_max",
    "net.ipv4": "ip_local_port_range ip_local_reserved_ports tcp_abort_on_overflow "
    "tcp_congestion_control tcp_fin_timeout tcp_keepalive_intvl tcp_keepalive_probes "
    "tcp_keepalive_time tcp_max_orphans tcp_max_syn_backlog tcp_max_tw_buckets tcp_mem "
    "tcp_mtu_probing tcp_rmem tcp_slow_start_after_idle tcp_syn_retries tcp_synack_retries "
    "tcp_syncookies tcp_timestamps tcp_tw_recycle tcp_tw_reuse tcp_window_scaling tcp_wmem",
    "net.netfilter": "nf_conntrack_buckets nf_conntrack_max nf_conntrack_tcp_timeout_established "
    "nf_conntrack_tcp_timeout_time_wait",
    "vm": "dirty_background_bytes dirty_background_ratio dirty_bytes dirty_expire_centisecs "
    "dirty_ratio dirty_writeback_centisecs min_free_kbytes overcommit_memory swappiness "
    "vfs_cache_pressure",
}
TUNABLES = tuple(f"{group}.{name}" for group, names in _NAMES.items() for name in names.split())

# Distributions and cloud images ship these in /etc, where an admin's files also are.
_SHIPPED_IN_ETC = re.compile(
    r"10-(bufferbloat|console-messages|ipv6-privacy|kernel-hardening|link-restrictions|magic-sysrq"
    r"|map-count|network-security|ptrace|zeropage)\.conf|99-cloudimg-.*|60-gce-.*"
)


@dataclass(frozen=True)
class Tunables(Fact):
    networks: Networks
    files: SysctlFiles
    own_lines: tuple[SysctlLine, ...]
    """The lines, of any key, that no vendor shipped."""
    has_files: bool

    @classmethod
    def of(cls, host: Host) -> Self:
        files = SysctlFiles(host.observed.files_in(HOST_ROOT))
        lines = files.lines()
        return cls(host.need(Networks), files, tuple(filter(_is_own, lines)), bool(lines))

    def live(self, key: str) -> Reading | None:
        return self.networks.sysctl(key)

    def lines_of(self, key: str) -> list[SysctlLine]:
        return [line for line in self.own_lines if line.key == key]

    def saved(self, key: str) -> SysctlLine | None:
        """The admin's line that a boot or a reload takes."""
        lines = reversed(self.lines_of(key))
        return next((line for line in lines if line.wins_on_reload or line.wins_at_boot), None)

    def readings(self) -> Iterator[tuple[str, Reading]]:
        yield from ((key, found) for key in TUNABLES if (found := self.live(key)))


def _is_own(line: SysctlLine) -> bool:
    name = posixpath.basename(line.entry.file.real_path)
    return line.editable and not _SHIPPED_IN_ETC.fullmatch(name)

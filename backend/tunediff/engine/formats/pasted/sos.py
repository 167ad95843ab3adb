"""Which of the thousands of files in an `sos report` bear on tuning."""

import re
from typing import IO

_ROOT = re.compile(r"(?:^|/)sosreport-[^/]++/(.+)")
_WANTED = re.compile(
    r"sos_commands/[^/]+/(?:uname_-a|hostname|uptime|free|lscpu|sysctl_-a|dmesg|ethtool_-S_[^/]+"
    r"|netstat_-s|nstat_-zas|ss_-peaonmi|netstat_-W_-neopa|df_-ali?(?:_-x_autofs)?)"
    r"|proc/(?:meminfo|cmdline|interrupts|net/(?:softnet_stat|sockstat|netstat|snmp))"
    r"|sys/devices/system/cpu/vulnerabilities/\w+"
    r"|etc/(?:sysctl\.conf|fstab|security/limits\.conf|(?:sysctl|security/limits)\.d/[^/]+\.conf)"
    r"|usr/lib/sysctl\.d/[^/]+\.conf|etc/systemd/system/[^/]+\.service\.d/[^/]+\.conf"
    r"|etc/nginx/(?:.+\.conf|sites-enabled/[^/]+|mime\.types|\w+_params)|var/log/nginx/error\.log"
)
_LOG_END = 4 * 1024 * 1024


def inner_path(path: str) -> str | None:
    """A member's path below the report's own folder, or None outside a report."""
    match = _ROOT.search(path)
    return match[1] if match else None


def is_wanted(path: str) -> bool:
    return bool(_WANTED.fullmatch(path))


def read_end(stream: IO[bytes], size: int) -> bytes:
    """The file, or the last whole lines of a large one."""
    if size <= _LOG_END:
        return stream.read(_LOG_END)
    stream.seek(size - _LOG_END)
    return stream.read(_LOG_END).partition(b"\n")[2]


def passed_over(count: int) -> str:
    return f"An sos report. Its other {count:,} files do not bear on tuning, and were not read."

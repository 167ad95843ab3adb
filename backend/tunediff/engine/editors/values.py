"""Checks a value that a user chose in place of a rule's."""

import re

from tunediff.engine.editors.asks import ask_of, edit_id
from tunediff.engine.model.fixes import Intent
from tunediff.engine.model.plan import InvalidValueError

_INT = 2**31 - 1
_RANGES = {
    "backlog": (1, 65535),
    "fs.file-max": (8192, 2**63 - 1),
    "fs.nr_open": (1024, 2**30),
    "kernel.pid_max": (301, 2**22),
    "management.server.port": (1, 65535),
    "max_connections": (10, 100_000),
    "max_fails": (0, 1000),
    "net.core.busy_poll": (0, 1000),
    "net.core.busy_read": (0, 1000),
    "net.core.somaxconn": (1, 65535),
    "net.ipv4.ip_local_port_range": (1024, 65535),
    "net.ipv4.tcp_keepalive_probes": (1, 127),
    "net.ipv4.tcp_keepalive_intvl": (1, 32767),
    "net.ipv4.tcp_keepalive_time": (1, 32767),
    "net.ipv4.tcp_mtu_probing": (0, 2),
    "net.ipv4.tcp_syn_retries": (1, 127),
    "net.ipv4.tcp_synack_retries": (1, 255),
    "net.ipv4.tcp_syncookies": (1, 1),
    "net.ipv4.tcp_timestamps": (0, 2),
    "net.ipv4.tcp_tw_recycle": (0, 0),
    "net.ipv4.tcp_tw_reuse": (0, 2),
    "net.ipv4.tcp_window_scaling": (0, 1),
    "server.tomcat.accept-count": (1, 65535),
    "server.tomcat.threads.max": (1, 10_000),
    "server.tomcat.threads.min-spare": (0, 10_000),
    "spring.datasource.hikari.maximum-pool-size": (1, 10_000),
    "vm.dirty_background_ratio": (1, 100),
    "vm.dirty_ratio": (1, 100),
    "vm.overcommit_memory": (0, 2),
    "vm.swappiness": (0, 200),
    "worker_connections": (16, 2**20),
}
_COUNT = r"[1-9]\d{0,9}"
_LIST = r"\d{1,5}(-\d{1,5})?(,\d{1,5}(-\d{1,5})?)*"
# The first whose name matches decides.
_SHAPES = (
    (r"worker_processes", r"auto|[1-9]\d{0,3}", "auto or a number of workers"),
    (r"Limit[A-Z]+", rf"({_COUNT}:)?({_COUNT}|infinity)", "a number, SOFT:HARD or infinity"),
    (r"TasksMax", rf"{_COUNT}|infinity", "a number or infinity"),
    (r"CPUQuota", rf"{_COUNT}%", "a percentage, such as 200%"),
    (r"Memory(Max|High|Limit)", rf"{_COUNT}[KMG]|[1-9]\d{{7,14}}", "a size, such as 2G"),
    (r"-Xm[sx]|memory", rf"{_COUNT}[kKmMgG]", "a size, such as 2g"),
    (r"totalSizeCap", rf"{_COUNT}[KMG]B", "a size, such as 10GB"),
    (r".*Percentage=", r"[1-9]\d?(\.\d)?", "a percentage below 100, such as 75.0"),
    (r"cpus", r"[1-9]\d{0,3}(\.\d\d?)?|0\.\d?[1-9]", "a number of CPUs, such as 2.5"),
    (r"cpuset|CPUAffinity|.*reserved_ports", _LIST, "a list, such as 0-3,8"),
    (r".*[rx]ps_cpus", r"[0-9a-f]{1,8}(,[0-9a-f]{8})*", "a hexadecimal mask, such as ff"),
    (r"(keepalive|fail)_timeout|server\..*-timeout", rf"{_COUNT}(ms|s|m|h)", "a time, such as 30s"),
    (r"scheduler", r"none|mq-deadline|kyber|bfq|noop|deadline|cfq", "an I/O scheduler's name"),
    (r".*scaling_governor", r"performance|schedutil|ondemand", "a governor's name"),
    (r".*transparent_hugepage/enabled", r"always|madvise|never", "always, madvise or never"),
)
_SWITCHES = (("on", "off"), ("true", "false"))


def is_adjustable(intent: Intent) -> bool:
    """False where nothing is known of the other values that would be safe."""
    ask = ask_of(intent)
    is_numbers = re.fullmatch(r"\d+( \d+)*", ask.value) is not None
    return ask.field is not None and (is_numbers or _shape(intent) is not None)


def with_value(intent: Intent, chosen: str) -> Intent:
    ask, value = ask_of(intent), " ".join(chosen.split())
    if ask.field is None or not is_adjustable(intent):
        raise InvalidValueError(edit_id(intent), "this edit can be kept or dropped, not changed.")
    if needed := _fault(intent, value):
        raise InvalidValueError(
            edit_id(intent), f"the value must be {needed}, not {chosen[:60]!r}."
        )
    reason = f"Set by hand. The suggestion was {ask.value}: {intent.reason}"
    changed = {ask.field: value, "reason": intent.reason if value == ask.value else reason}
    return intent.model_validate(intent.model_dump() | changed)


def _shape(intent: Intent) -> tuple[str, str] | None:
    ask = ask_of(intent)
    if intent.kind == "irq-affinity":
        return _LIST, "a CPU list, such as 0-3,8"
    shapes = [(shape, words) for name, shape, words in _SHAPES if re.fullmatch(name, ask.name)]
    shapes += [("|".join(pair), " or ".join(pair)) for pair in _SWITCHES if ask.value in pair]
    return shapes[0] if shapes else None


def _fault(intent: Intent, value: str) -> str | None:
    if shape := _shape(intent):
        return None if re.fullmatch(shape[0], value, re.ASCII) else shape[1]
    ask = ask_of(intent)
    count = len(ask.value.split())
    low, high = _RANGES.get(ask.name, (int(ask.value != "0"), _INT))
    high = 2**63 - 1 if ask.name.endswith("_bytes") else high
    # A leading zero would make the kernel read octal.
    words = value.split()
    numbers = [int(word) for word in words if re.fullmatch(r"0|[1-9][0-9]{0,18}", word)]
    in_range = all(low <= number <= high for number in numbers) and numbers == sorted(numbers)
    if len(words) == len(numbers) == count and in_range:
        return None
    what = "a whole number" if count == 1 else f"{count} rising whole numbers"
    return str(low) if low == high else f"{what} from {low:,} to {high:,}"

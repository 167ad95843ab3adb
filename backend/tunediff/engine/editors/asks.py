"""Every kind of intent in the terms that they share."""

from dataclasses import dataclass
from typing import assert_never

from tunediff.engine.model import fixes


@dataclass(frozen=True)
class Ask:
    scope: tuple[str, ...]
    name: str
    value: str
    line: str
    """How a person would write it."""
    field: str | None = "value"
    """The intent's field that holds the value, where a user may choose another."""


def edit_id(intent: fixes.Intent) -> str:
    ask = ask_of(intent)
    return ":".join((intent.kind, *ask.scope, ask.name))


def ask_of(intent: fixes.Intent) -> Ask:  # noqa: C901
    match intent:
        case fixes.SetSysctl(key=key, value=value):
            return Ask((intent.namespace or "host",), key, value, f"{key} = {value}")
        case fixes.RemoveSysctl(key=key) | fixes.MendSysctl(key=key):
            return Ask(("host",), key, "", "", None)
        case fixes.SetNginxDirective(name=name, value=value):
            line = f"{name} {value};"
            line = line if intent.context == "main" else f"{intent.context} {{\n    {line}\n}}"
            return Ask((intent.service, intent.context), name, value, line)
        case fixes.SetNginxBacklog() | fixes.SetNginxReuseport():
            return _listen(intent)
        case fixes.PoolNginxUpstream(connections=size):
            line = (
                f"# last in the upstream block\nkeepalive {size};\n\n"
                "# where the location's other proxy_set_header lines are\n"
                'proxy_http_version 1.1;\nproxy_set_header Connection "";'
            )
            scope = (intent.service, intent.upstream)
            return Ask(scope, "keepalive", str(size), line, "connections")
        case fixes.SetNginxUpstream(name=name, value=value):
            text = f"{name} {value}" if name.startswith("keep") else f"server ... {name}={value}"
            line = f"upstream {intent.upstream} {{\n    {text};\n}}"
            return Ask((intent.service, intent.upstream), name, value, line)
        case fixes.SetSpringProperty(key=key, value=value):
            return Ask((intent.service,), key, value, f"{key}={value}")
        case fixes.RemoveSpringProperty():
            return Ask((intent.service,), intent.key, "", "", None)
        case fixes.SetJvmOption(name=name, value=value):
            return Ask((intent.service,), name, value, name + value)
        case fixes.LogAsynchronously(queue_size=size):
            line = (
                '<appender name="ASYNC" class="ch.qos.logback.classic.AsyncAppender">\n'
                f"    <queueSize>{size}</queueSize>\n"
                "    <discardingThreshold>0</discardingThreshold>\n"
                '    <appender-ref ref="FILE"/>\n</appender>\n'
                "<!-- and refer to ASYNC wherever a logger refers to FILE -->"
            )
            return Ask((intent.service,), "queueSize", str(size), line, "queue_size")
        case fixes.CapLogSize(total_size=cap):
            line = f"<totalSizeCap>{cap}</totalSizeCap>"
            return Ask((intent.service,), "totalSizeCap", cap, line, "total_size")
        case fixes.SetUnitLimit(name=name, value=value):
            return Ask((intent.unit,), name, value, f"[Service]\n{name}={value}")
        case fixes.SetLoginLimit(user=user, name=name, value=limit):
            return Ask((user,), name, str(limit), f"{user} - {name} {limit}")
        case fixes.SetContainerOption(name=name, value=value):
            return Ask((intent.container,), name, value, f"{name}={value}")
        case fixes.SetDatabaseOption(name=name, value=value):
            line = f"{name} {value}" if intent.product == "redis" else f"{name} = {value}"
            line = f"[mysqld]\n{line}" if intent.product == "mysql" else line
            return Ask((intent.service,), name, value, line)
        case fixes.SetMountOptions():
            name = ",".join((*intent.add, *(f"-{option}" for option in intent.remove)))
            return Ask((intent.mount_point,), name, "", ",".join(intent.add), None)
        case fixes.SetIoScheduler(device=device, scheduler=value):
            line = f"echo {value} > /sys/block/{device}/queue/scheduler"
            return Ask((device,), "scheduler", value, line, "scheduler")
        case fixes.SetSysfs(path=path, value=value):
            return Ask((), path, value, f"echo {value} | tee {path}")
        case fixes.SetNicOption(name=name, value=value):
            line = f"ethtool {ETHTOOL_FLAGS[intent.group]} {intent.interface} {name} {value}"
            return Ask((intent.interface, intent.group), name, value, line)
        case fixes.SetIrqAffinity(cpus=cpus):
            line = f"echo {cpus} > /proc/irq/NUMBER/smp_affinity_list"
            return Ask((intent.interface,), intent.interrupt, cpus, line, "cpus")
        case fixes.SetKernelArgument(name=name, value=given):
            return Ask((), name, given or "", f"{name}={given}" if given else name, None)
        case fixes.ChangeByHand():
            return Ask((), intent.setting, intent.change, intent.change, None)
        case _:
            assert_never(intent)


ETHTOOL_FLAGS = {"channels": "-L", "ring": "-G", "coalesce": "-C", "features": "-K"}
"""The flag that sets each group. In lower case it shows the group."""


def _listen(intent: fixes.SetNginxBacklog | fixes.SetNginxReuseport) -> Ask:
    host = f"[{intent.address}]" if ":" in intent.address else intent.address
    scope, listen = (intent.service, host, str(intent.port)), f"listen {host}:{intent.port}"
    if isinstance(intent, fixes.SetNginxReuseport):
        return Ask(scope, "reuseport", "on", f"{listen} reuseport;", None)
    size = str(intent.backlog)
    return Ask(scope, "backlog", size, f"{listen} backlog={size};", "backlog")

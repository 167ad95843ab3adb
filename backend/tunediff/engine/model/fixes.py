"""Typed fixes. A rule says what a setting should be, and an editor finds the file and line."""

from typing import Annotated, Literal

from pydantic import Field

from tunediff.engine.model.base import Model


class _Intent(Model):
    reason: str
    """Why this value, with its arithmetic."""
    trade_off: str | None = None
    """Makes it an option, outside the default plan: the risk that a user must acknowledge."""


class SetSysctl(_Intent):
    kind: Literal["sysctl"] = "sysctl"
    key: str
    value: str
    namespace: str | None = None
    """The network namespace's id, when it is not the host's own."""
    restart: tuple[str, ...] = ()
    """Services that see the value only after a restart, as with `somaxconn`."""


class RemoveSysctl(_Intent):
    """Delete lines of a key that has no effect. The live value stays as it is."""

    kind: Literal["sysctl-remove"] = "sysctl-remove"
    key: str
    only_overridden: bool = False
    """Keep the lines that win, and those that agree with them."""


class MendSysctl(_Intent):
    """Make a key's lines load: move a trailing comment above it, drop a byte order mark."""

    kind: Literal["sysctl-mend"] = "sysctl-mend"
    key: str


class SetNginxDirective(_Intent):
    kind: Literal["nginx-directive"] = "nginx-directive"
    service: str
    context: Literal["main", "events", "http"]
    name: str
    value: str


class SetNginxBacklog(_Intent):
    kind: Literal["nginx-backlog"] = "nginx-backlog"
    service: str
    address: str
    port: int
    backlog: int


class SetNginxReuseport(_Intent):
    kind: Literal["nginx-reuseport"] = "nginx-reuseport"
    service: str
    address: str
    port: int


class PoolNginxUpstream(_Intent):
    """Also mends a `keepalive` that lacks its headers."""

    kind: Literal["nginx-keepalive"] = "nginx-keepalive"
    service: str
    upstream: str
    """An `upstream` block's name, or the `host:port` of a bare `proxy_pass`."""
    connections: int


class SetNginxUpstream(_Intent):
    kind: Literal["nginx-upstream"] = "nginx-upstream"
    service: str
    upstream: str
    name: Literal["keepalive_timeout", "keepalive_requests", "max_fails", "fail_timeout"]
    """The last two are set on each `server` line."""
    value: str


class SetSpringProperty(_Intent):
    """One property. A fix gives several of these for several properties."""

    kind: Literal["spring-property"] = "spring-property"
    service: str
    key: str
    """The name in current Spring Boot. The editor maps it to the running version's."""
    value: str


class RemoveSpringProperty(_Intent):
    """Delete a key that this version ignores. With a `SetSpringProperty`, it is a rename."""

    kind: Literal["spring-remove"] = "spring-remove"
    service: str
    key: str
    """As the file has it; it is not mapped to another version's name."""


class SetJvmOption(_Intent):
    kind: Literal["jvm-option"] = "jvm-option"
    service: str
    name: str
    """All that comes before the value: "-Xmx", "-XX:MaxRAMPercentage="."""
    value: str


class LogAsynchronously(_Intent):
    """Put an `AsyncAppender` before each of logback's file appenders."""

    kind: Literal["logback-async"] = "logback-async"
    service: str
    queue_size: int = 8192


class CapLogSize(_Intent):
    """Give each of logback's time-based rolling policies a `totalSizeCap`."""

    kind: Literal["logback-cap"] = "logback-cap"
    service: str
    total_size: str
    """As logback writes it: "10GB"."""


class SetUnitLimit(_Intent):
    """A `[Service]` setting: `Limit*`, `TasksMax`, `CPUQuota`, `MemoryMax`, `CPUAffinity`."""

    kind: Literal["unit-limit"] = "unit-limit"
    unit: str
    name: str
    value: str


class SetLoginLimit(_Intent):
    """A `limits.d` entry, for a process that was started from a login."""

    kind: Literal["login-limit"] = "login-limit"
    user: str
    """A name, or the range "1000:1000" where only the uid is known."""
    name: Literal["nofile", "nproc"]
    value: int


class SetContainerOption(_Intent):
    kind: Literal["container-option"] = "container-option"
    container: str
    """As `Process.container` has it."""
    name: Literal["nofile", "nproc", "pids", "cpus", "cpuset", "memory", "seccomp"]
    value: str
    """As `docker run` takes it: "65536", "2.5", "0-3", "2g", "unconfined"."""


class SetDatabaseOption(_Intent):
    kind: Literal["database-option"] = "database-option"
    product: Literal["mysql", "postgresql", "redis"]
    """MariaDB is "mysql", and Valkey is "redis"."""
    service: str
    name: str
    value: str
    old: str | None = None
    """The live value, where the rule knows it."""


class SetMountOptions(_Intent):
    kind: Literal["mount-options"] = "mount-options"
    mount_point: str
    add: tuple[str, ...] = ()
    remove: tuple[str, ...] = ()


class SetIoScheduler(_Intent):
    kind: Literal["io-scheduler"] = "io-scheduler"
    device: str
    scheduler: str
    old: str | None = None


class SetSysfs(_Intent):
    """A file under /sys: the CPU governor, huge pages, `rps_cpus`, `rps_flow_cnt`, `xps_cpus`."""

    kind: Literal["sysfs"] = "sysfs"
    path: str
    """May hold `*`."""
    value: str
    old: str | None = None


class SetNicOption(_Intent):
    """What `ethtool` sets, such as ("channels", "combined", "8") or ("features", "gro", "off")."""

    kind: Literal["nic-option"] = "nic-option"
    interface: str
    group: Literal["channels", "ring", "coalesce", "features"]
    name: str
    value: str
    old: str | None = None


class SetIrqAffinity(_Intent):
    kind: Literal["irq-affinity"] = "irq-affinity"
    interface: str
    interrupt: str
    """Its name in /proc/interrupts, since its number can change at boot."""
    cpus: str
    """A CPU list: "2", "0-3"."""
    old: str | None = None


class SetKernelArgument(_Intent):
    kind: Literal["kernel-argument"] = "kernel-argument"
    name: str
    value: str | None = None


class ChangeByHand(_Intent):
    """An exact change that no editor makes, such as an audit rule. It is always a manual step."""

    kind: Literal["by-hand"] = "by-hand"
    setting: str
    change: str
    undo: str


Intent = Annotated[
    SetSysctl
    | RemoveSysctl
    | MendSysctl
    | SetNginxDirective
    | SetNginxBacklog
    | SetNginxReuseport
    | PoolNginxUpstream
    | SetNginxUpstream
    | SetSpringProperty
    | RemoveSpringProperty
    | SetJvmOption
    | LogAsynchronously
    | CapLogSize
    | SetUnitLimit
    | SetLoginLimit
    | SetContainerOption
    | SetDatabaseOption
    | SetMountOptions
    | SetIoScheduler
    | SetSysfs
    | SetNicOption
    | SetIrqAffinity
    | SetKernelArgument
    | ChangeByHand,
    Field(discriminator="kind"),
]

"""Typed fixes. A rule says what a setting should be, and an editor finds the file and line."""

from typing import Annotated, Literal

from pydantic import Field

from tunediff.engine.model.base import Model


class _Intent(Model):
    reason: str
    """Why this value, with its arithmetic."""


class SetSysctl(_Intent):
    kind: Literal["sysctl"] = "sysctl"
    key: str
    value: str
    namespace: str | None = None
    """The network namespace's id, when it is not the host's own."""
    restart: tuple[str, ...] = ()
    """Services that see the value only after a restart, as with `somaxconn`."""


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


class PoolNginxUpstream(_Intent):
    kind: Literal["nginx-keepalive"] = "nginx-keepalive"
    service: str
    upstream: str
    """An `upstream` block's name, or the `host:port` of a bare `proxy_pass`."""
    connections: int


class SetSpringProperty(_Intent):
    kind: Literal["spring-property"] = "spring-property"
    service: str
    key: str
    """The name in current Spring Boot. The editor maps it to the running version's."""
    value: str


class SetUnitLimit(_Intent):
    kind: Literal["unit-limit"] = "unit-limit"
    unit: str
    name: str
    value: str


Intent = Annotated[
    SetSysctl
    | SetNginxDirective
    | SetNginxBacklog
    | PoolNginxUpstream
    | SetSpringProperty
    | SetUnitLimit,
    Field(discriminator="kind"),
]

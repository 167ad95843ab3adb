"""The result of analysing one host. `tunediff analyze --json` prints it."""

from datetime import datetime
from enum import StrEnum

from pydantic import Field

from tunediff.engine.model.base import Model
from tunediff.engine.model.findings import Finding, Series
from tunediff.engine.model.inputs import Input, NextCommand
from tunediff.engine.model.plan import FileChange, ManualStep, Step
from tunediff.engine.model.request_path import RequestPath
from tunediff.engine.model.resources import Resource


class CheckStatus(StrEnum):
    FIRED = "fired"
    PASSED = "passed"
    SKIPPED = "skipped"
    ERRORED = "errored"


class Check(Model):
    """How one rule ended. A skip names what was missing and how to get it.

    A rule that fired has a reason only when there were other subjects that it could not judge.
    """

    rule: str
    status: CheckStatus
    reason: str = ""


class CollectorStatus(Model):
    name: str
    status: str
    reason: str = ""


class Capture(Model):
    """What was looked at. Whatever the input does not say is None."""

    hostname: str | None = None
    kernel: str | None = None
    cpus: int | None = None
    memory_bytes: int | None = None
    started_at: datetime | None = None
    seconds: float | None = None
    services: tuple[str, ...] = ()
    addresses: tuple[str, ...] = ()
    """The host's own IP addresses, without loopback."""
    collectors: tuple[CollectorStatus, ...] = ()


class Report(Model):
    capture: Capture
    findings: tuple[Finding, ...]
    """In rank order."""
    checks: tuple[Check, ...]
    changes: tuple[FileChange, ...] = ()
    """The default plan, with `steps` and `manual`."""
    steps: tuple[Step, ...] = ()
    manual: tuple[ManualStep, ...] = ()
    vitals: tuple[Series, ...] = ()
    """The few charts that every host gets, healthy or not."""
    workloads: dict[str, float]
    """This capture's value for each `Workload` name that could be measured."""
    request_paths: tuple[RequestPath, ...] = ()
    resources: tuple[Resource, ...] = ()
    """The USE table. CPU, memory, disk and network always have a row."""
    settings: dict[str, str] = Field(default_factory=dict)
    """The effective tunables that were seen: "net.core.somaxconn", "nginx:worker_connections"."""
    inputs: tuple[Input, ...] = ()
    """What each pasted file or command was read as. Empty for an agent's bundle."""
    next_commands: tuple[NextCommand, ...] = ()

"""Request threads write log files themselves, on a disk that makes them wait.

A file appender writes under a lock in the thread that logs, so one slow write stalls every request
that logs. The rule needs all of a synchronous file appender, heavy logging, and time lost to I/O.

The fix puts an `AsyncAppender` in front, and caps the size of rotated files that have no cap.
"""

from collections.abc import Iterator

from pydantic import Field

from tunediff.engine.facts.config.logback import FileAppender, file_appenders, logback_file
from tunediff.engine.facts.host import Host, Missing
from tunediff.engine.facts.measures import activity
from tunediff.engine.facts.spring import SpringApp, SpringApps
from tunediff.engine.facts.tomcat import REQUEST_THREADS
from tunediff.engine.facts.workloads import TRAFFIC, Workloads
from tunediff.engine.formats.config.file import ConfigError
from tunediff.engine.formats.procfs import CPU_STATES
from tunediff.engine.model.base import Activation, Priority, Risk
from tunediff.engine.model.findings import Evidence, Finding, Fix
from tunediff.engine.model.fixes import CapLogSize, Intent, LogAsynchronously
from tunediff.engine.rules import evidence
from tunediff.engine.rules.rule import Outcome, Thresholds, rule
from tunediff.engine.rules.wording import percent, rate, size

_FILE_KEYS = ("logging.file.name", "logging.file.path")


class Limits(Thresholds):
    stalled: float = Field(0.1, description="Share of time in which tasks wait for I/O.")
    events: float = Field(200, description="Log events a second.")
    written: float = Field(1024**2, description="Bytes written a second, where events are unknown.")


@rule("logback-blocking", reference="logback: AsyncAppender")
def check(host: Host, apps: SpringApps, workloads: Workloads, limits: Limits) -> Iterator[Outcome]:
    stall = _stall(host, limits)
    if (stall.number or 0) < limits.stalled:
        return
    for app in apps.all:
        try:
            appenders = _synchronous(app)
            places = [appender.source for appender in appenders or ()]
            if appenders is None:
                places = [s.source for key in _FILE_KEYS if (s := app.setting(key)) and s.source]
            volume = _volume(app, limits) if places else None
        except Missing as missing:
            yield missing
            continue
        if volume is None:
            continue
        on_disk = app.thread_level("disk", *REQUEST_THREADS)
        blocked = (
            [evidence.of_count("Request threads waiting for the disk", on_disk)]
            if on_disk and on_disk.peak
            else []
        )
        yield Finding(
            priority=Priority.P1 if blocked else Priority.P2,
            title=f"{app.name} writes its log from request threads, to a slow disk",
            subject=app.name,
            priority_reason="Requests are slowed: their threads were seen waiting for the disk."
            if blocked
            else "No request was seen waiting, but any that logs stalls whenever a write does.",
            evidence=(
                stall,
                volume,
                *blocked,
                Evidence(
                    label="File appenders with no queue",
                    value=str(len(places)),
                    sources=tuple(places),
                ),
            ),
            fix=_fix(app, appenders),
            check_command=f"jstack {app.pid} | grep -c OutputStreamAppender",
            seen_under=workloads.under(TRAFFIC, app.service),
            port=app.port,
        )


def _stall(host: Host, limits: Limits) -> Evidence:
    metrics = host.observed.metrics
    pressure, waiting = activity(metrics, "pressure.io.some"), activity(metrics, "cpu.iowait")
    shares = (
        [(pressure.per_second, pressure.sources)]
        if pressure and pressure.per_second is not None
        else []
    )
    if waiting and waiting.recent:
        total = sum(
            spent.count for state in CPU_STATES if (spent := activity(metrics, f"cpu.{state}"))
        )
        shares.append((waiting.count / (total or 1), waiting.sources))
    if not shares:
        raise Missing("I/O wait was not measured.", "Run `vmstat 1 10` under load.")
    share, sources = max(shares, key=lambda found: found[0])
    return Evidence(
        label="Time waiting for I/O",
        value=percent(share),
        number=round(share, 3),
        threshold=percent(limits.stalled),
        sources=sources,
    )


def _synchronous(app: SpringApp) -> list[FileAppender] | None:
    """None when it has no logback file, and so Spring Boot's own appenders."""
    if app.has_library("logback") is False:
        return []
    files = app.observed.files_in(app.service.root)
    file = logback_file(files, (*app.service.logging, *app.service.config))
    try:
        return (
            [a for a in file_appenders(file, app.config.profiles) if a.synchronous]
            if file
            else None
        )
    except ConfigError as error:
        raise Missing(f"The logging of {app.name} could not be read: {error}.") from error


def _volume(app: SpringApp, limits: Limits) -> Evidence | None:
    """None when it logs too little to matter."""
    events = app.counter("logback.events")
    if events and events.per_second is not None:
        heavy = events.per_second >= limits.events
        return evidence.of_activity("Log events", events, rate(limits.events)) if heavy else None
    written = activity(app.process.metrics, "io.write_bytes") if app.process else None
    if written is None or written.per_second is None:
        raise Missing(f"How much {app.name} writes was not measured.", "Run `pidstat -d 1 10`.")
    if written.per_second < limits.written:
        return None
    return Evidence(
        label="Written to disk",
        value=f"{size(written.per_second)}/s",
        number=round(written.per_second),
        threshold=f"{size(limits.written)}/s",
        sources=written.sources,
    )


def _fix(app: SpringApp, appenders: list[FileAppender] | None) -> Fix:
    if appenders is None:
        return Fix(
            summary="Log less, or add a logback-spring.xml that puts an AsyncAppender before "
            "Spring Boot's FILE appender. No property does that.",
            activation=Activation.RESTART,
        )
    intents: list[Intent] = [
        LogAsynchronously(service=app.name, reason="One background thread then does the writing.")
    ]
    if any(appender.timed_policy and not appender.capped for appender in appenders):
        intents.append(
            CapLogSize(
                service=app.name,
                total_size="10GB",
                reason="maxHistory limits periods, not bytes.",
                trade_off="The oldest log files are deleted once they pass 10 GB in all.",
            )
        )
    return Fix(
        summary=f"Put an AsyncAppender before each file appender, then restart {app.name}.",
        intents=tuple(intents),
        activation=Activation.RESTART,
        risk=Risk.MEDIUM,
        risk_note="A crash loses the lines that are still queued. A disk that stays too slow fills "
        "the queue, and then only logging less will help.",
    )

"""A JVM's heap is too small for its work, or too large for its memory limit.

A heap that is too small shows as time in garbage collection, and at last as `OutOfMemoryError`. One
that is too large gets the process killed, because the JVM also needs memory for stacks, classes,
compiled code and buffers. The fix sets `-Xmx`, leaving a quarter of the limit for those.

Without Actuator's pause timer, the rule reads the CPU time of the collector's threads.
"""

from collections.abc import Iterator

from pydantic import Field

from tunediff.engine.facts.host import Missing
from tunediff.engine.facts.jvm import Jvm
from tunediff.engine.facts.memory import Memory
from tunediff.engine.facts.spring import TURN_ON_METRICS, SpringApps
from tunediff.engine.facts.workloads import TRAFFIC, Workloads
from tunediff.engine.model.base import Activation, Priority, Risk
from tunediff.engine.model.findings import Evidence, Finding, Fix
from tunediff.engine.model.fixes import SetJvmOption
from tunediff.engine.rules import evidence
from tunediff.engine.rules.rule import Outcome, Thresholds, rule
from tunediff.engine.rules.sizing import Sized
from tunediff.engine.rules.wording import count, percent, size

_MIB = 1024**2
_HEAP_SHARE = 0.75
_EXHAUSTED = ("OutOfMemoryError: Java heap space", "OutOfMemoryError: GC overhead limit")


class Limits(Thresholds):
    paused: float = Field(0.1, description="Share of time in collection pauses.")
    collecting: float = Field(0.4, description="The collector's share of the JVM's CPU time.")
    collector_cores: float = Field(0.4, description="Cores that the collector must use as well.")
    heap: float = Field(0.9, description="Share of the memory limit that the heap may take.")


@rule("jvm-memory", reference="java(1)")
def check(
    apps: SpringApps, memory: Memory | None, workloads: Workloads, limits: Limits
) -> Iterator[Outcome]:
    for app in apps.all:
        jvm, logged = Jvm(app), app.logged(*_EXHAUSTED)
        collecting = _collecting(jvm, limits)
        slowed = collecting is not None and collecting[1]
        command = f"jstat -gcutil {app.pid} 1s 10"
        if logged or slowed:
            yield Finding(
                priority=Priority.P0 if logged else Priority.P1,
                confirmed=slowed or any(line.current for line in logged),
                title=f"{app.name} runs out of heap"
                if logged
                else f"{app.name} spends much of its time collecting garbage",
                subject=app.name,
                priority_reason="Requests are failing with OutOfMemoryError."
                if logged
                else "Requests are slowed: they stop, or lose CPU, while the heap is collected.",
                evidence=(
                    *([evidence.of_log("OutOfMemoryError in the log", logged)] if logged else []),
                    *(collecting[:1] if collecting else ()),
                    *_heap_evidence(jvm),
                ),
                fix=_larger_heap(jvm, memory),
                check_command=command,
                seen_under=workloads.under(TRAFFIC, app.service),
                port=app.port,
            )
        elif jvm.max_heap and jvm.memory_limit and jvm.max_heap > limits.heap * jvm.memory_limit[0]:
            limit, whose = jvm.memory_limit
            yield Finding(
                priority=Priority.P2,
                title=f"The heap of {app.name} may outgrow {whose}, {size(limit)}",
                subject=app.name,
                priority_reason="Once the heap has grown, the kernel will kill the process.",
                evidence=tuple(_heap_evidence(jvm, f"{percent(limits.heap)} of {size(limit)}")),
                fix=_smaller_heap(jvm, limit, whose),
                check_command=f"jcmd {app.pid} VM.flags",
            )
        elif collecting is None:
            yield Missing(
                f"The garbage collection of {app.name} was not measured.", TURN_ON_METRICS
            )


def _collecting(jvm: Jvm, limits: Limits) -> tuple[Evidence, bool] | None:
    """What collection costs, and whether that is too much."""
    pauses = jvm.app.counter("jvm.gc.pause.total")
    if pauses and pauses.per_second is not None:
        label, share, most = "Time in collection pauses", pauses.per_second, limits.paused
        high, sources = share >= most, pauses.sources
    elif jvm.collector_cores is not None and jvm.app.cores is not None:
        label, most, sources = "The collector's share of CPU time", limits.collecting, ()
        share = jvm.collector_cores / (jvm.app.cores or 1)
        high = share >= most and jvm.collector_cores >= limits.collector_cores
    else:
        return None
    return Evidence(
        label=label,
        value=percent(share),
        number=round(share, 3),
        threshold=percent(most),
        sources=sources,
    ), high


def _heap_evidence(jvm: Jvm, threshold: str | None = None) -> Iterator[Evidence]:
    if jvm.max_heap:
        yield Evidence(
            label="Largest heap",
            value=size(jvm.max_heap),
            number=jvm.max_heap,
            threshold=threshold,
            sources=(jvm.option[1],) if jvm.option else (),
        )
    if (live := jvm.live_share) is not None:
        yield Evidence(
            label="Heap in use at the lowest", value=percent(live), number=round(live, 3)
        )


def _larger_heap(jvm: Jvm, memory: Memory | None) -> Fix:
    if not jvm.max_heap or jvm.memory_limit is None:
        return Fix(
            summary="Raise -Xmx if there is memory for it. If the heap fills again, take a "
            "heap dump and look for a leak."
        )
    now, (limit, whose) = jvm.max_heap / _MIB, jvm.memory_limit
    wanted = Sized(int(2 * now), f"{count(now)} MiB × 2 = {count(2 * now)} MiB")
    wanted = wanted.at_most(_HEAP_SHARE * limit / _MIB, f"{percent(_HEAP_SHARE)} of {whose}")
    if memory:
        free = min(value for _, value in memory.available.points) / _MIB
        wanted = wanted.at_most(now + free / 2, "today's heap and half of the free memory")
    if wanted.value < 1.2 * now:
        return Fix(
            summary=f"A larger heap has no room: {wanted.reason} Add memory, or find what "
            "fills the heap with a heap dump."
        )
    return _set_heap(
        jvm, wanted, "A leak fills any heap, and a larger one takes longer to collect."
    )


def _smaller_heap(jvm: Jvm, limit: float, whose: str) -> Fix:
    fitting = _HEAP_SHARE * limit
    if (jvm.live_share or 0) * (jvm.max_heap or 0) > _HEAP_SHARE * fitting:
        return Fix(summary=f"Its data needs most of this heap, so raise {whose} instead.")
    wanted = Sized(int(fitting / _MIB), f"{percent(_HEAP_SHARE)} of {whose}, {size(limit)}")
    return _set_heap(
        jvm,
        wanted,
        "If its data outgrows the smaller heap, it fails with "
        "OutOfMemoryError. Lower any -Xms above it too.",
    )


def _set_heap(jvm: Jvm, mebibytes: Sized, risk: str) -> Fix:
    name, value = jvm.app.name, f"{mebibytes.value}m"
    return Fix(
        summary=f"Set -Xmx{value}, then restart {name}.",
        intents=(SetJvmOption(service=name, name="-Xmx", value=value, reason=mebibytes.reason),),
        activation=Activation.RESTART,
        risk=Risk.MEDIUM,
        risk_note=risk,
    )

"""A database has more work than it can do.

No pool or limit mends this, and a larger one makes it worse. The finding shows whether reads or
writes make up the work, and what it costs to take each off the database: a cache serves stale data,
and a queue can lose writes.

Where the database's CPU use is known, it decides, since statements that only wait are no load.
Otherwise a great many statements at once make an unconfirmed finding.
"""

from collections.abc import Iterator

from pydantic import Field

from tunediff.engine.facts.conversations import typical
from tunediff.engine.facts.databases import Database, Databases, no_sql_database
from tunediff.engine.facts.host import Host, Missing
from tunediff.engine.facts.measures import Activity, activity
from tunediff.engine.facts.workloads import TRAFFIC, Workloads
from tunediff.engine.model.base import Priority
from tunediff.engine.model.findings import Evidence, Finding, Fix
from tunediff.engine.rules import evidence
from tunediff.engine.rules.data import room
from tunediff.engine.rules.rule import Outcome, Thresholds, rule
from tunediff.engine.rules.wording import count, percent

_READS = ("Com_select", "tup_fetched")
_WRITES = (
    *("Com_insert", "Com_update", "Com_delete", "Com_replace"),
    *("tup_inserted", "tup_updated", "tup_deleted"),
)
_CHECKS = {
    "mysql": "mysqladmin -r -i 10 -c 2 extended-status | grep -E 'Com_(select|insert|update) '",
    "postgresql": "psql -c 'SELECT wait_event, count(*) FROM pg_stat_activity GROUP BY 1'",
}
_CACHE = (
    "Cache the reads that repeat, in Redis or in the application. That costs stale answers until "
    "an entry expires, and a rush on the database whenever the cache is empty."
)
_QUEUE = (
    "Queue the writes that need no answer, and store them in batches. That costs a delay, and the "
    "queued writes if the queue is lost, and the queue needs a bound."
)


class Limits(Thresholds):
    cpu: float = Field(0.8, description="Share of its CPUs that the database uses.")
    stalled: float = Field(0.3, description="Share of time in which tasks wait for I/O.")
    running: float = Field(
        room.RUNNING_PER_CORE, description="Statements at once for each core, and at least 64."
    )
    mix: float = Field(0.2, description="Share of the work at which reads or writes get advice.")


@rule("db-load", reference="MySQL: Server Status Variables; PostgreSQL: pg_stat_database")
def check(
    host: Host, databases: Databases, workloads: Workloads, limits: Limits
) -> Iterator[Outcome]:
    if not databases.sql:
        raise no_sql_database(host.observed)
    for database in databases.sql:
        share, running = room.cpu_share(database), database.running
        crowded = running is not None and typical(running) >= room.crowd(database, limits.running)
        stall = (
            activity(database.observed.metrics, "pressure.io.some") if share is not None else None
        )
        on_disk = crowded and stall is not None and (stall.per_second or 0) >= limits.stalled
        if share is None and running is None:
            yield Missing(
                f"The load of {database.name} was not measured.",
                f"Run `{_CHECKS[database.product]}`.",
            )
        elif crowded if share is None else share >= limits.cpu or on_disk:
            finding = _finding(database, share, stall if on_disk else None, limits)
            under = workloads.under(TRAFFIC, database.service)
            yield finding.model_copy(update={"seen_under": under})


def _finding(
    database: Database, share: float | None, stall: Activity | None, limits: Limits
) -> Finding:
    proof = []
    if share is not None:
        proof.append(
            Evidence(
                label="Its share of the CPUs",
                value=percent(share),
                number=round(share, 3),
                threshold=percent(limits.cpu),
            )
        )
    if stall:
        waiting = percent(stall.per_second or 0)
        proof.append(
            Evidence(
                label="Time waiting for I/O",
                value=waiting,
                threshold=percent(limits.stalled),
                sources=stall.sources,
            )
        )
    if database.running:
        most = count(room.crowd(database, limits.running))
        proof.append(evidence.of_count("Statements at once", database.running, most))
    work = {
        name: done
        for name in (*_READS, *_WRITES)
        if (done := database.activity(f"status.{name}")) and done.count
    }
    proof += [evidence.of_activity(name, done) for name, done in work.items()]
    total = sum(done.count for done in work.values())
    reads = (
        sum(done.count for name, done in work.items() if name in _READS) / total if total else None
    )
    advice = ["Tuning limits will not help. Index or rewrite its slowest queries first."]
    advice += [_CACHE] if reads is None or reads >= limits.mix else []
    advice += [_QUEUE] if reads is None or 1 - reads >= limits.mix else []
    return Finding(
        priority=Priority.P1,
        confirmed=share is not None,
        title=f"{database.name} is saturated"
        + ("" if reads is None else f", and {percent(reads)} of its work is reads"),
        subject=database.name,
        priority_reason="Requests are slowed: their queries queue inside the database.",
        evidence=tuple(proof),
        fix=Fix(summary=" ".join(advice)),
        check_command=_CHECKS[database.product],
        port=database.port,
    )

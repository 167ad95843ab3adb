"""A database is at its connection limit, or its clients' pools add up to more.

At `max_connections` MySQL, MariaDB and PostgreSQL refuse new clients. A pool then stays below its
size and its callers wait, while health checks still pass. MariaDB may not count these refusals in
`Connection_errors_max_connections`, so the rule also counts connections and reads clients' logs.

The fix raises the limit to cover the pools twice over, since old and new instances overlap in a
deployment. It does not when the database is already saturated: more connections would slow it.
"""

from collections.abc import Iterator

from pydantic import Field

from tunediff.engine.facts.backends import Backends
from tunediff.engine.facts.conversations import is_local, written
from tunediff.engine.facts.databases import REFUSALS, Database, Databases, Product, no_sql_database
from tunediff.engine.facts.hikari import POOL_SIZE, Pool
from tunediff.engine.facts.host import Host, Missing
from tunediff.engine.facts.workloads import TRAFFIC, Workloads
from tunediff.engine.formats.observed import LogLine, Observations
from tunediff.engine.model.base import Activation, Priority, Risk
from tunediff.engine.model.findings import Evidence, Finding, Fix
from tunediff.engine.rules import evidence
from tunediff.engine.rules.data import room
from tunediff.engine.rules.rule import Outcome, Thresholds, rule
from tunediff.engine.rules.sizing import rounded_up
from tunediff.engine.rules.wording import count, percent

_CHECKS = {
    "mysql": "mysql -e \"SHOW GLOBAL STATUS LIKE 'Threads_connected'; SELECT @@max_connections\"",
    "postgresql": "psql -c 'SELECT count(*) FROM pg_stat_activity' -c 'SHOW max_connections'",
}
_NAMES: dict[Product, str] = {"mysql": "MySQL or MariaDB", "postgresql": "PostgreSQL"}
_REFUSED = "Connections are failing: the database refuses new clients."


class Limits(Thresholds):
    near: float = Field(0.9, description="Share of the limit that is a risk.")
    since_boot: float = Field(100, description="Refusals since the start, when no rate is known.")


@rule("db-connections", reference="MySQL, PostgreSQL: max_connections", seen_live=True)
def check(
    host: Host,
    databases: Databases,
    backends: Backends | None,
    workloads: Workloads,
    limits: Limits,
) -> Iterator[Outcome]:
    pools = [backend.pool for backend in (backends.all if backends else ()) if backend.pool]
    for database in databases.sql:
        users = [pool for pool in pools if pool.database is database]
        if finding := _judge(database, users, limits):
            under = workloads.under(TRAFFIC, users[0].app.service if users else database.service)
            needs_load = finding.priority is Priority.P0 or not users
            yield finding.model_copy(update={"seen_under": under if needs_load else None})
        elif database.limit is None or database.connected is None:
            yield Missing(
                f"The connections of {database.name} or its limit were not read.",
                f"Run `{_CHECKS[database.product]}`.",
            )
    unseen = [pool for pool in pools if pool.database is None and pool.logged_refusals]
    yield from map(_elsewhere, unseen)
    if host.observed.pasted and not unseen:
        yield from _refusing_others(host.observed, databases)
    if not databases.sql and not unseen and not (pools and all(map(_is_granted, pools))):
        yield no_sql_database(host.observed, is_used=bool(pools))


def _is_granted(pool: Pool) -> bool:
    """All that a client can show of a database elsewhere: its log is quiet and its pool fills."""
    return (
        pool.app.service.log is not None and bool(pool.open and pool.size) and not pool.cannot_fill
    )


def _judge(database: Database, pools: list[Pool], limits: Limits) -> Finding | None:
    limit, connected, refused = database.limit, database.connected, database.refused
    logged = _logged(database, pools)
    now = database.is_full or any(line.current for line in logged)
    now = now or bool(refused and refused.recent and refused.count)
    earlier = logged or (refused and not refused.recent and refused.count >= limits.since_boot)
    claimed = sum(pool.size or 0 for pool in pools)
    of = f"its limit of {limit} connections" if limit else "its connection limit"
    if now or earlier:
        title, reason = f"{database.name} refuses clients at {of}", _REFUSED
    elif limit and claimed > limit:
        title = f"The pools that use {database.name} add up to {claimed}, more than {of}"
        reason = "Nothing fails yet, but the pools cannot all fill."
    elif limit and connected and limits.near * limit <= connected.peak < limit:
        title = f"{database.name} is nearing {of}"
        reason = f"Nothing fails yet, but {percent(connected.peak / limit)} of them are in use."
    else:
        return None
    return Finding(
        priority=Priority.P0 if now or earlier else Priority.P2,
        confirmed=now or not earlier,
        title=title,
        subject=database.name,
        priority_reason=reason,
        share=refused.share_of_attempts(database.activity("status.Connections"))
        if refused and refused.count
        else None,
        evidence=tuple(_evidence(database, pools, logged, limits)),
        fix=_fix(database, pools),
        check_command=_CHECKS[database.product],
        port=database.port,
    )


def _logged(database: Database, pools: list[Pool]) -> list[LogLine]:
    logs = (database.service.logged, database.observed.logged)
    own = [
        line for search in logs for phrase in REFUSALS[database.product] for line in search(phrase)
    ]
    return own + [line for pool in pools for line in pool.logged_refusals]


def _evidence(
    database: Database, pools: list[Pool], logged: list[LogLine], limits: Limits
) -> Iterator[Evidence]:
    if database.connected and database.limit:
        yield evidence.of_level(
            "Connections", database.connected, database.limit, percent(limits.near)
        )
    if database.refused and database.refused.count:
        yield evidence.of_activity("Connections refused", database.refused, "any")
    if logged:
        yield evidence.of_log("Refusals in the logs", logged)
    if setting := database.setting(database.limit_name):
        yield evidence.of_setting(database.limit_name, setting)
    for pool in pools:
        if pool.setting:
            yield evidence.of_setting(f"{POOL_SIZE} of {pool.app.name}", pool.setting)


def _fix(database: Database, pools: list[Pool]) -> Fix:
    limit, connected = database.limit, database.connected
    if room.is_overloaded(database) or limit is None:
        why = (
            "Read its limit before you raise it"
            if limit is None
            else "A higher limit will not help, since it is already saturated"
        )
        return Fix(
            summary=f"{why}. Give each client a small pool instead of a connection for each "
            "request, and take load off it (see db-load)."
        )
    claimed = sum(pool.size or 0 for pool in pools)
    in_pools = sum(pool.open.peak for pool in pools if pool.open)
    others = max((connected.peak if connected else limit) - in_pools, 0)
    parts = [f"{claimed} in pools"] * bool(claimed) + [f"{count(others)} other clients"] * bool(
        others
    )
    wanted = rounded_up(
        2 * (claimed + others) + 10,
        f"({' + '.join(parts) or 0}) × 2 for overlap and growth + 10 in reserve",
    ).at_most(room.MOST_CONNECTIONS[database.product], "the most to allow without a proxy")
    files = _descriptor_room(database)
    wanted = wanted.at_most(files, "what its descriptor limit allows") if files else wanted
    if wanted.value <= limit:
        return Fix(
            summary=f"The limit cannot usefully go higher: {wanted.reason} Shrink the clients' "
            "pools, or put ProxySQL or PgBouncer in front."
        )
    live = database.product == "mysql"
    return Fix(
        summary=f"Raise max_connections of {database.name} to {wanted.value}"
        + (", in its file and with SET GLOBAL." if live else ", then restart it."),
        intents=(room.raise_limit(database, wanted),),
        activation=Activation.LIVE if live else Activation.RESTART,
        risk=Risk.MEDIUM,
        risk_note="Each connection takes a few megabytes, and more of them let more queries "
        "compete at once. If clients leak connections, any limit fills."
        + ("" if live else " Raise it on every standby first."),
    )


def _descriptor_room(database: Database) -> float | None:
    """MySQL has one process, which needs descriptors for its tables too."""
    process = database.process
    files = process.limits.get("open files") if process and database.product == "mysql" else None
    return files.hard / 2 if files else None


def _elsewhere(pool: Pool) -> Finding:
    app, lines = pool.app, pool.logged_refusals
    where = written(pool.servers[0]) if pool.servers else f"the database of {app.name}"
    return Finding(
        priority=Priority.P0,
        confirmed=any(line.current for line in lines),
        title=f"{app.name} is refused by {where if pool.servers else 'its database'}, "
        "which is at its connection limit",
        subject=where,
        priority_reason=_REFUSED,
        evidence=(
            evidence.of_log(f"Refusals in the log of {app.name}", lines),
            *([evidence.of_setting(POOL_SIZE, pool.setting)] if pool.setting else []),
        ),
        fix=Fix(
            summary="Make max_connections cover the pool size × every instance, or shrink the "
            "pools. Enrol the database's host to get the diff."
        ),
        check_command=_CHECKS[pool.product or "mysql"],
        waits_on=tuple(written(to) for to in pool.servers if not is_local(app.observed, to[0])),
    )


def _refusing_others(observed: Observations, databases: Databases) -> Iterator[Finding]:
    """Refusals in any program's log, from a database that was not shown."""
    shown = {database.product for database in databases.sql}
    for product, name in _NAMES.items():
        lines = [line for phrase in REFUSALS[product] for line in observed.logged(phrase)]
        if lines and product not in shown:
            yield Finding(
                priority=Priority.P0,
                confirmed=any(line.current for line in lines),
                title=f"{name} refuses clients at its connection limit",
                subject=product,
                priority_reason=_REFUSED,
                evidence=(evidence.of_log("Refusals in the logs", lines),),
                fix=Fix(
                    summary="Give each client a small pool instead of a connection for each "
                    "request. Supply the check's output to see whether a higher limit would help."
                ),
                check_command=_CHECKS[product],
            )

"""Whether a database has room for more connections, and for more work."""

import math

from tunediff.engine.facts.conversations import typical
from tunediff.engine.facts.databases import Database
from tunediff.engine.facts.usage import cores_allowed
from tunediff.engine.model.fixes import SetDatabaseOption
from tunediff.engine.rules.sizing import Sized

STOCK_LIMITS = {"mysql": 151, "postgresql": 100}
MOST_CONNECTIONS = {"mysql": 2000, "postgresql": 500}
"""Past these a connection proxy is the better fix. PostgreSQL has a process for each."""
BUSY_CPU = 0.7
RUNNING_PER_CORE = 8
_FEWEST_RUNNING = 64


def reserve(limit: int) -> int:
    """Connections to keep for administrators, monitoring and migrations."""
    return max(math.ceil(limit / 10), 3)


def cpu_share(database: Database) -> float | None:
    allowed = cores_allowed(database.observed, database.observed.main_process(database.service))
    return database.cores / allowed if database.cores is not None and allowed else None


def crowd(database: Database, per_core: float = RUNNING_PER_CORE) -> float:
    """Statements at once, above which they can only be queueing."""
    cpus = database.observed.cpus if database.service.pid or database.observed.pasted else None
    return max(per_core * (cpus or 0), _FEWEST_RUNNING)


def is_overloaded(database: Database) -> bool:
    """Its CPU decides where that is known: statements that only wait do not load it."""
    if (share := cpu_share(database)) is not None:
        return share >= BUSY_CPU
    return database.running is not None and typical(database.running) >= crowd(database)


def raise_limit(database: Database, wanted: Sized) -> SetDatabaseOption:
    live = database.service.settings.get(database.limit_name)
    return SetDatabaseOption(
        product=database.product,
        service=database.name,
        name=database.limit_name,
        value=str(wanted.value),
        old=live.value if live else None,
        reason=wanted.reason,
    )

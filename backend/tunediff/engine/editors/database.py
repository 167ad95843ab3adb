"""Sets a server option of MySQL, MariaDB, PostgreSQL or Redis."""

import re
import shlex

from tunediff.engine.editors.ceilings import merged
from tunediff.engine.editors.draft import Draft, UnsafeEditError
from tunediff.engine.editors.outcome import Outcome, OverriddenError, place, require_plain
from tunediff.engine.editors.splice import (
    Splice,
    append_lines,
    insert_lines,
    line_end,
    replace_value,
)
from tunediff.engine.facts.config.database import POSTGRES_AUTO, DatabaseConfig
from tunediff.engine.facts.config.setting import parse_version
from tunediff.engine.formats.observed import Observations, Service
from tunediff.engine.model.base import Activation
from tunediff.engine.model.fixes import SetDatabaseOption
from tunediff.engine.model.plan import Step

_LIVE = {("mysql", "max_connections"), ("redis", "maxclients")}


def set_database_option(draft: Draft, host: Observations, intent: SetDatabaseOption) -> Outcome:
    name, product = intent.name, intent.product
    require_plain(name, intent.value)
    service = host.service(intent.service)
    process = host.main_process(service) if service else None
    paths, cmdline = service.config if service else (), process.cmdline if process else ()
    config = DatabaseConfig(draft.files, product, paths, cmdline)
    saved, reading = config.get(name), service.settings.get(name) if service else None
    old = intent.old or (reading.value if reading else saved.value if saved else None)
    value = merged(name, saved.value if saved else None, merged(name, old, intent.value))
    if saved and saved.source and saved.origin == "command-line":
        message = f"{saved.source.text} on the command line beats every file. Change it there."
        prefix = saved.source.text.removesuffix(saved.value)
        raise OverriddenError(message, prefix, saved.value, value)
    if not config.files:
        raise UnsafeEditError(
            f"The configuration of {intent.service} was not captured or supplied. "
            "Add this to it, then restart the server."
        )
    if saved is None or saved.value != value:
        draft = draft.apply([_splice(config, intent, value)])
        result = DatabaseConfig(draft.files, product, paths).get(name)
        if result is None or result.value != value:
            raise UnsafeEditError(f"An edit of {config.files[0].path} would not set {name}.")
    setting = f"{intent.service} {name}"
    if (product, name) in _LIVE and old and old.isdigit() and value.isdigit():
        steps = _live_steps(config, intent, _client(service), old, value)
        return Outcome(draft, setting, old, value, Activation.LIVE, steps, export_only=True)
    services = (intent.service,)
    return Outcome(draft, setting, old, value, Activation.RESTART, (), services, export_only=True)


def _splice(config: DatabaseConfig, intent: SetDatabaseOption, value: str) -> Splice:
    name, winner = intent.name, config.winner(intent.name)
    if winner and winner.file.path.endswith(POSTGRES_AUTO):
        raise UnsafeEditError(
            f"{place(winner.source)} was written by ALTER SYSTEM. Run this, then restart.",
            f"ALTER SYSTEM SET {name} = {value};",
        )
    if winner:
        return replace_value(winner, value)
    line = f"{name} {value}" if intent.product == "redis" else f"{name} = {value}"
    # The stock files document each option with a commented-out line.
    example = re.compile(rf"^#[ \t]*{re.escape(name)}[ \t=]+\S+[ \t\r]*(?:#.*)?$", re.MULTILINE)
    for file in config.files:
        for match in example.finditer(file.text):
            above = re.findall(r"^\[(.*)\]", file.text[: match.start()], re.MULTILINE)[-1:]
            if intent.product != "mysql" or above in (["mysqld"], ["mariadbd"]):
                return insert_lines(file, line_end(file, match.start()), [line])
    if intent.product != "mysql":
        return append_lines(config.files[0], [line])
    if config.options:
        last = config.options[-1].entry
        return insert_lines(last.file, line_end(last.file, last.start), [line])
    return append_lines(config.files[0], ["[mysqld]", line])


def _client(service: Service | None) -> str:
    """MariaDB 11 may come without a command named mysql."""
    version = parse_version(service.versions.get("mariadb")) if service else None
    return "mariadb" if version and version >= (10, 5) else "mysql"


def _live_steps(
    config: DatabaseConfig, intent: SetDatabaseOption, program: str, old: str, new: str
) -> tuple[Step, ...]:
    """The client is told where this server listens, since the host may run several."""
    name, is_redis = intent.name, intent.product == "redis"
    where = config.get("port" if is_redis else "socket")
    if is_redis:
        client = ["redis-cli", *(["-p", where.value] if where and where.number else [])]
        read, expected = [*client, "CONFIG", "GET", name], f"{name} {new}"
        change, undo = ([*client, "CONFIG", "SET", name, value] for value in (new, old))
    else:
        client = [program, *([f"--socket={where.value}"] if where else []), "-NBe"]
        read, expected = [*client, f"SELECT @@global.{name}"], new
        change, undo = ([*client, f"SET GLOBAL {name} = {value}"] for value in (new, old))
    now, check = f"Set {name} now, as an administrator.", f"{name} should read {new}."
    return (
        Step(phase="activate", description=now, command=shlex.join(change)),
        Step(phase="verify", description=check, command=shlex.join(read), expected=expected),
        Step(phase="rollback", description=f"Set {name} back.", command=shlex.join(undo)),
    )

"""Compares a newer capture with a plan: are its files as reviewed, and are its values live?"""

from tunediff.engine.analysis import observations_of
from tunediff.engine.facts.measures import level
from tunediff.engine.formats.observed import HOST_ROOT, Observations, Service
from tunediff.engine.model.plan import Edit, Effect, FileChange, Plan
from tunediff.engine.model.standing import FileStanding, LiveValue, Standing

_METER_OF_PROPERTY = {
    "server.tomcat.threads.max": "actuator.tomcat.threads.config.max",
    "server.tomcat.max-threads": "actuator.tomcat.threads.config.max",
    "server.tomcat.max-connections": "actuator.tomcat.connections.config.max",
    "spring.datasource.hikari.maximum-pool-size": "actuator.hikaricp.connections.max",
}


def standing_in_bundle(data: bytes, plan: Plan) -> Standing:
    return standing(observations_of(data), plan)


def standing(observed: Observations, plan: Plan) -> Standing:
    edits = {edit.id: edit for change in plan.changes for edit in change.edits}
    values = (_live_value(observed, edit) for edit in edits.values())
    return Standing(
        files=tuple(_file_standing(observed, change) for change in plan.changes),
        values=tuple(value for value in values if value),
    )


def _file_standing(observed: Observations, change: FileChange) -> FileStanding:
    files = observed.files_in(HOST_ROOT).values()
    file = next((file for file in files if file.real_path == change.path), None)
    if file is None:
        # The agent lists the folders where we create files. Pasted input may just have left it out.
        is_absent = change.base_fingerprint is None and bool(observed.collectors)
        return FileStanding(path=change.path, state="before" if is_absent else "unknown")
    if file.fingerprint == change.new_fingerprint:
        return FileStanding(path=change.path, state="after")
    unchanged = file.fingerprint == change.base_fingerprint
    return FileStanding(path=change.path, state="before" if unchanged else "other")


def _live_value(observed: Observations, edit: Edit) -> LiveValue | None:
    if edit.effect is None or edit.effect.expected is None:
        return None
    expected = " ".join(edit.effect.expected.split())
    if edit.effect.kind == "unit-limit":
        expected = expected.partition(":")[0]
    seen = sorted({" ".join(value.split()) for value in _readings(observed, edit.effect)})
    return LiveValue(
        setting=edit.setting,
        expected=expected,
        live=", ".join(seen) or None,
        matches=seen == [expected] if seen else None,
    )


def _readings(observed: Observations, effect: Effect) -> list[str]:
    if effect.kind == "sysctl" and effect.scope is None:
        namespace = observed.namespace(None)
        sysctls = {**observed.sysctls, **(namespace.sysctls if namespace else {})}
        return [sysctls[effect.key].value] if effect.key in sysctls else []
    if (effect.kind, effect.key) == ("unit-limit", "LimitNOFILE"):
        members = {p.pid: p for p in observed.processes.values() if p.unit == effect.scope}
        # A JVM raises its own soft limit, and a child may have been given another.
        mains = [p.pid for p in members.values() if p.ppid not in members and p.name != "java"]
        return _descriptor_limits(observed, mains)
    service = observed.service(effect.service) if effect.service else None
    return _service_readings(observed, service, effect) if service else []


def _service_readings(observed: Observations, service: Service, effect: Effect) -> list[str]:
    if effect.kind == "nginx-backlog":
        address, _, port = (effect.scope or "").rpartition(":")
        namespace = observed.namespace_of(service)
        return [
            str(listener.limit)
            for listener in (namespace.listeners if namespace else None) or ()
            if (listener.address, str(listener.port)) == (address.strip("[]"), port)
            and listener.limit is not None
        ]
    if effect.key == "worker_rlimit_nofile":
        return _descriptor_limits(observed, [pid for pid in service.pids if pid != service.pid])
    if effect.key in _METER_OF_PROPERTY:
        meter = level(service.metrics, _METER_OF_PROPERTY[effect.key])
        return [f"{meter.last:.0f}"] if meter else []
    reading = service.settings.get(effect.key) if effect.kind == "database-option" else None
    return [reading.value] if reading else []


def _descriptor_limits(observed: Observations, pids: list[int]) -> list[str]:
    processes = (observed.processes[pid] for pid in pids if pid in observed.processes)
    limits = (process.limits.get("open files") for process in processes)
    return [f"{limit.soft:.0f}" for limit in limits if limit]

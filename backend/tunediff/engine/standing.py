"""Compares a newer capture with a plan: are its files as reviewed, and are its values live?"""

from tunediff.engine.analysis import observations_of
from tunediff.engine.facts.config.sysctl import SysctlFiles
from tunediff.engine.facts.measures import level
from tunediff.engine.formats.observed import HOST_ROOT, Observations, Service
from tunediff.engine.model.plan import Edit, Effect, FileChange, Plan
from tunediff.engine.model.standing import FileStanding, FileState, LiveValue, Standing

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
    values = {key: _live_value(observed, edit) for key, edit in edits.items()}
    live = {key for key, value in values.items() if value and value.matches}
    return Standing(
        files=tuple(
            FileStanding(
                path=change.path,
                state=_file_state(observed, change),
                is_live=bool(change.edits) and all(edit.id in live for edit in change.edits),
            )
            for change in plan.changes
        ),
        values=tuple(value for value in values.values() if value),
    )


def _file_state(observed: Observations, change: FileChange) -> FileState:
    files = observed.files_in(HOST_ROOT).values()
    file = next((file for file in files if file.real_path == change.path), None)
    # The agent lists the folders where we create files. Pasted input may just have left it out.
    if file is None and not (change.base_fingerprint is None and observed.collectors):
        return "unknown"
    if file and file.fingerprint != change.base_fingerprint:
        return "after" if file.fingerprint == change.new_fingerprint else "other"
    return "other" if _is_saved_elsewhere(observed, change) else "before"


def _is_saved_elsewhere(observed: Observations, change: FileChange) -> bool:
    """A team's own tools put a sysctl in a file of their choice, and never create ours."""
    wanted = {
        edit.id: (edit.effect.key, " ".join(edit.effect.expected.split()))
        for edit in change.edits
        if edit.effect and edit.effect.kind == "sysctl" and edit.effect.expected
    }
    if not wanted or any(edit.id not in wanted for edit in change.edits):
        return False
    files = SysctlFiles(observed.files_in(HOST_ROOT))
    return all(
        saved and saved.value == value
        for key, value in wanted.values()
        for saved in (files.at_boot(key), files.on_reload(key))
    )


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

"""Works out which processes and services the inputs speak of, from names, PIDs and files."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from itertools import count

from tunediff.engine.formats.config.file import ConfigFile
from tunediff.engine.formats.observed import Process, Service
from tunediff.engine.formats.pasted.incident import Incident
from tunediff.engine.formats.pasted.meters import service_metrics
from tunediff.engine.formats.pasted.seen import Seen, SeenProcess, SeenService

NAMESPACE = "host"
_PROGRAMS = {"nginx": "nginx", "spring-boot": "java", "mysql": "mysqld", "redis": "redis-server"}
_KINDS = {program: kind for kind, program in _PROGRAMS.items()} | {"mariadbd": "mysql"}
_STARTS = re.compile(r"^[ \t]*ExecStart[ \t]*=[ \t@+!-]*(\S+)", re.MULTILINE)


def programs(
    seen: Seen, files: Sequence[ConfigFile], configs: Mapping[str, list[str]], incident: Incident
) -> tuple[dict[int, Process], tuple[Service, ...]]:
    """`configs` has the paths that each kind of service starts from."""
    for kind in configs:
        seen.services[kind]
    units = _units(files)
    _identify(seen, units)
    # A process whose PID was never shown gets one that no process can have.
    unknown = count(-1, -1)
    processes = {}
    for found in seen.processes.values():
        pid = found.pid or next(unknown)
        processes[pid] = Process(
            pid=pid,
            name=found.name or (f"PID {pid}" if found.pid else "process"),
            ppid=found.ppid,
            uid=found.uid,
            netns=NAMESPACE,
            unit=found.unit or units.get(found.name or ""),
            metrics=found.metrics.metrics(),
            limits=found.limits,
            settings=found.settings,
        )
    services = [_service(kind, seen, processes, configs, incident) for kind in seen.services]
    return processes, tuple(services)


def _units(files: Sequence[ConfigFile]) -> dict[str, str]:
    """The unit that starts each program."""
    units = {}
    for file in files:
        if unit := re.search(r"/([^/]+\.service)(?:$|\.d/)", file.path):
            units[unit[1].removesuffix(".service")] = unit[1]
            units |= {posixpath.basename(path): unit[1] for path in _STARTS.findall(file.text)}
    return units


def _identify(seen: Seen, units: Mapping[str, str]) -> None:
    for kind, service in seen.services.items():
        for pid in filter(None, (service.pid, service.failing_pid)):
            seen.process(pid, _PROGRAMS[kind])
    nameless = seen.processes.get("")
    if nameless and not nameless.name and (name := _only_candidate(seen, units)):
        nameless.name = name
        nameless.block.note(f"It names no process, and was taken to be of {name}.")
    for key, process in list(seen.processes.items()):
        if process.pid is None and (twin := _twin(seen, process)):
            twin.metrics.absorb(process.metrics)
            twin.limits = process.limits | twin.limits
            twin.settings = process.settings | twin.settings
            del seen.processes[key]
    if any(process.name == "nginx" for process in seen.processes.values()):
        seen.services["nginx"]
    for process in seen.processes.values():
        if _has_the_shells_limit(seen, process):
            process.limits = seen.shell_limits | process.limits
            process.block.note(
                f"{process.name or 'It'} was taken to have the limit that `ulimit` shows."
            )


def _has_the_shells_limit(seen: Seen, process: SeenProcess) -> bool:
    """A service rarely has, so its own count of descriptors, or its log, must bear that out."""
    limit = seen.shell_limits.get("open files")
    if limit is None or "open files" in process.limits:
        return False
    service = seen.services.get(_KINDS.get(process.name or "", ""))
    failed = (
        service is not None
        and process.pid == (service.failing_pid or service.pid)
        and _ran_out(service)
    )
    if counted := process.metrics.best().get("fds.open"):
        return (0.8 if failed else 0.99) * limit.soft <= counted.points[-1][1] <= limit.soft
    return failed


def _ran_out(service: SeenService) -> bool:
    return any("Too many open files" in entry.line.text for entry in service.log or ())


def _only_candidate(seen: Seen, units: Mapping[str, str]) -> str | None:
    """The one program that limits or counts without a PID can be about."""
    short = {_PROGRAMS[kind] for kind, service in seen.services.items() if _ran_out(service)}
    named = {_PROGRAMS[kind] for kind in seen.services}
    started = {unit.removesuffix(".service") for unit in units.values()}
    candidates = short or named or started
    return candidates.pop() if len(candidates) == 1 else None


def _twin(seen: Seen, process: SeenProcess) -> SeenProcess | None:
    """The process with a PID that this one, known only by its name, must be."""
    service = seen.services.get(_KINDS.get(process.name or "", ""))
    if service and service.failing_pid:
        return seen.processes[service.failing_pid]
    same = [p for p in seen.processes.values() if p.pid and p.name and p.name == process.name]
    return same[0] if len(same) == 1 else None


def _service(
    kind: str,
    seen: Seen,
    processes: Mapping[int, Process],
    configs: Mapping[str, list[str]],
    incident: Incident,
) -> Service:
    found = seen.services[kind]
    pids = sorted(pid for pid, process in processes.items() if _KINDS.get(process.name) == kind)
    main, config = found.pid, tuple(configs.get(kind, ()))
    if kind == "nginx":
        # The master starts first. One process alone is more likely a worker.
        masters = [pid for pid in pids if processes[pid].uid == 0] or pids[: len(pids) > 1]
        main = main or next((pid for pid in masters if pid != found.failing_pid), None)
    else:
        main = main or (pids[0] if len(pids) == 1 else None)
        pids = [main] if main else []
    return Service(
        name="java" if kind == "spring-boot" else kind,
        kind=kind,
        pid=main,
        pids=tuple(pids),
        cwd=posixpath.dirname(config[0]) if kind == "spring-boot" and config else None,
        config=config,
        metrics=service_metrics(kind, seen),
        versions=found.versions,
        settings=found.settings,
        log=incident.lines(found.log),
    )

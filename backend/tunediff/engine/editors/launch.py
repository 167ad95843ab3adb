"""Changes what a service is started with, in its systemd unit or its Compose file."""

import re
from collections.abc import Iterator

from tunediff.engine.editors.compose import definition_of, recreating
from tunediff.engine.editors.draft import Draft, UnsafeEditError
from tunediff.engine.editors.outcome import Outcome, OverriddenError, require_plain, require_service
from tunediff.engine.editors.splice import Splice
from tunediff.engine.editors.systemd import add_to_unit, is_own_file, own_unit, restarting
from tunediff.engine.facts.config.systemd import UnitConfig
from tunediff.engine.formats.config.entry import Entry
from tunediff.engine.formats.observed import Observations, Service
from tunediff.engine.model.fixes import SetJvmOption

_JAVA_VARIABLES = ("_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "JAVA_TOOL_OPTIONS")


def change_launch(
    draft: Draft, host: Observations, service: Service, asked: OverriddenError
) -> Outcome:
    """Raises `asked` again where the option's text cannot be found."""
    process = host.main_process(service)
    container = host.containers.get(process.container or "") if process else None
    definition = definition_of(draft, container) if container else None
    variable = ["environment", asked.prefix.removesuffix("=")]
    if container and definition and definition.get(variable) is not None:
        edited = definition.put(variable, asked.value).draft
        return recreating(edited, container, variable[1], asked.old, asked.value)
    unit = own_unit(host, service)
    found = list(_occurrences(UnitConfig(draft.files, unit), asked.prefix)) if unit else []
    # With two, or with another value than the process has, something else decides.
    if not unit or len(found) != 1 or found[0][1][1] not in (asked.old, asked.value):
        raise asked
    entry, match = found[0]
    if match[1] != asked.value:
        draft = _replace(draft, unit, entry, match.span(1), asked.value)
    setting = f"{service.name} {asked.prefix.removesuffix('=')}"
    note = f"{asked.prefix}{asked.old} beats the service's own files, so {unit} is changed."
    notes = (note,) if asked.beats_files else ()
    return restarting(draft, unit, setting, asked.old, asked.value, notes=notes, export_only=True)


def set_jvm_option(draft: Draft, host: Observations, intent: SetJvmOption) -> Outcome:
    name, value = intent.name, intent.value
    require_plain(name.removeprefix("-"), value)
    service = require_service(host, intent.service)
    process = host.main_process(service)
    environ, cmdline = (process.environ, process.cmdline) if process else ({}, ())
    words = [*" ".join(environ.get(v, "") for v in _JAVA_VARIABLES).split(), *cmdline]
    message = f"Set {name}{value} where {service.name} is started, then restart it."
    if olds := [word.removeprefix(name) for word in words if word.startswith(name)]:
        asked = OverriddenError(message, name, olds[-1], value, beats_files=False)
        return change_launch(draft, host, service, asked)
    unit = own_unit(host, service)
    config = UnitConfig(draft.files, unit) if unit else None
    start = config.winner("ExecStart") if config else None
    java = re.compile(r"\S*(?<![^/])java(?=\s)").match(_raw(start)) if start else None
    if not (unit and config and start and java):
        raise UnsafeEditError(message, name + value)
    if found := list(_occurrences(config, name)):
        draft = _replace(draft, unit, found[-1][0], found[-1][1].span(1), value)
    else:
        draft = _replace(draft, unit, start, (java.end(), java.end()), f" {name}{value}")
    setting = f"{service.name} {name.removesuffix('=')}"
    return restarting(draft, unit, setting, None, value, export_only=True)


def _raw(entry: Entry) -> str:
    return entry.file.text[entry.value_start : entry.value_end]


def _occurrences(config: UnitConfig, prefix: str) -> Iterator[tuple[Entry, re.Match[str]]]:
    pattern = re.compile(rf"""(?<![^\s"'=]){re.escape(prefix)}([^\s"'\\]+)""")
    starts = config.entries("ExecStart")[-1:]
    for entry in (*starts, *config.environment()):
        yield from ((entry, match) for match in pattern.finditer(_raw(entry)))


def _replace(draft: Draft, unit: str, entry: Entry, span: tuple[int, int], text: str) -> Draft:
    """In place in the unit's own files. A package's line is repeated in a drop-in."""
    start, end = span
    if _raw(entry)[start:end] == text:
        return draft
    if is_own_file(entry.file, unit):
        at = entry.value_start
        return draft.apply([Splice(entry.file.real_path, at + start, at + end, text)])
    lines = f"{entry.key}={_raw(entry)[:start]}{text}{_raw(entry)[end:]}".splitlines()
    reset = ["ExecStart="] if entry.key == "ExecStart" else []
    return draft.apply([add_to_unit(draft, unit, entry, [*reset, *lines])])

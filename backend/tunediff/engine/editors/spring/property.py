"""Sets a Spring Boot property in the file that decides it, or in one that beats that file."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass

from tunediff.engine.editors.ceilings import satisfies
from tunediff.engine.editors.draft import Draft, UnsafeEditError
from tunediff.engine.editors.outcome import Outcome, place, require_plain, require_service
from tunediff.engine.editors.splice import (
    Splice,
    append_lines,
    insert_lines,
    line_end,
    replace_value,
)
from tunediff.engine.editors.spring.yaml_text import insertions
from tunediff.engine.facts.config.spring import PLACEHOLDER, SpringConfig
from tunediff.engine.facts.config.spring_sources import (
    Document,
    Property,
    is_packaged,
    profile_of,
    read_documents,
    relaxed,
)
from tunediff.engine.formats.config.entry import Entry
from tunediff.engine.formats.config.file import ConfigError
from tunediff.engine.formats.observed import Observations, Process, Service
from tunediff.engine.model.base import Activation
from tunediff.engine.model.fixes import SetSpringProperty


def set_property(draft: Draft, host: Observations, intent: SetSpringProperty) -> Outcome:
    key, value = intent.key, intent.value
    require_plain(key, value)
    service = require_service(host, intent.service)
    application = _Application(service, host.main_process(service))
    config = application.config(draft)
    old, notes = config.get(key), _caveats(config, key)
    if old and satisfies(key, old.value, value):
        value, notes = old.value, ()
    else:
        draft = _edit(draft, application, config, key, value)
    return Outcome(
        draft,
        setting=f"{service.name} {config.names(key)[0]}",
        old=old.value if old else None,
        new=value,
        activation=Activation.RESTART,
        services=(service.name,),
        notes=notes,
    )


@dataclass(frozen=True)
class _Application:
    service: Service
    process: Process | None

    @property
    def override_path(self) -> str | None:
        """Where Boot would find a new file. None when that would be in the root directory."""
        cwd = self.service.cwd
        return posixpath.join(cwd, "config/application.properties") if cwd and cwd != "/" else None

    def config(self, draft: Draft) -> SpringConfig:
        created = [self.override_path] if self.override_path in draft.files else []
        return SpringConfig(
            draft.files,
            list(dict.fromkeys([*self.service.config, *filter(None, created)])),
            self.process.cmdline if self.process else (),
            self.process.environ if self.process else {},
            self.service.versions.get("spring-boot"),
            self.service.cwd or "/",
        )


def _edit(draft: Draft, app: _Application, config: SpringConfig, key: str, value: str) -> Draft:
    """The first edit that gives the value and moves no other property."""
    winner = config.winner(key)
    where = place(winner.source) if winner else ", ".join(app.service.config) or app.service.name
    failure = UnsafeEditError(f"{where}: no file outside the jar can safely set {key}.")
    for splice in _candidates(draft, app, config, key, value):
        try:
            edited = draft.apply([splice])
            result = app.config(edited).get(key)
            ignored = {relaxed(name) for name in config.names(key)}
            before, after = (_others(d, splice.path, ignored) for d in (draft, edited))
        except UnsafeEditError as error:
            failure = error
        except ConfigError:
            continue
        else:
            if result and result.value == value and before == after:
                return edited
    raise failure


def _candidates(
    draft: Draft, app: _Application, config: SpringConfig, key: str, value: str
) -> Iterator[Splice]:
    name, winner = config.names(key)[0], config.winner(key)
    if winner:
        _require_file(config, winner, value)
    if winner and winner.entry and winner.origin == "file":
        yield _replacement(winner.entry, value)
    # A plain file is the natural home of a setting; a profile's file is for when that loses.
    external = [d for d in reversed(config.documents) if not is_packaged(d.file.path)]
    external.sort(
        key=lambda d: (
            config.is_conditional(d) or profile_of(d.file.path, config.base_name) is not None,
            not any(other.startswith(relaxed(name).split(".")[0] + ".") for other in d.properties),
        )
    )
    for document in external:
        if document.file.path.endswith(".properties"):
            yield _property_line(document, name, value)
        else:
            yield from insertions(document.file, document.index, name, value)
    if app.override_path:
        yield append_lines(draft.file(app.override_path), [f"{name}={value}"])


def _require_file(config: SpringConfig, winner: Property, value: str) -> None:
    """Refuse when the process's own start decides the value, directly or through a placeholder."""
    placeholder = PLACEHOLDER.fullmatch(winner.value)
    decider = (config.winner(placeholder["name"]) if placeholder else None) or winner
    if decider.entry is None:
        assignment = decider.source.text
        raise UnsafeEditError(
            f"{assignment} in the {decider.origin.replace('-', ' ')} beats every file. "
            "Change it where the service is started.",
            f"{assignment.partition('=')[0]}={value}",
        )


def _replacement(entry: Entry, value: str) -> Splice:
    raw = entry.file.text[entry.value_start : entry.value_end]
    if not raw:
        gap = "" if entry.file.text[entry.value_start - 1] in "= \t" else " "
        return replace_value(entry, gap + value)
    placeholder = PLACEHOLDER.fullmatch(entry.value)
    if placeholder and placeholder["default"] is not None:
        value = f"${{{placeholder['name']}:{value}}}"
    # Within the raw text, so that quotes and a tag stay.
    before, found, after = raw.rpartition(entry.value or raw)
    return replace_value(entry, before + value + after if found else value)


def _property_line(document: Document, name: str, value: str) -> Splice:
    entries = [found.entry for found in document.properties.values() if found.entry]
    family = [entry for entry in entries if entry.key.split(".")[0] == name.split(".")[0]]
    if not entries:
        return append_lines(document.file, [f"{name}={value}"])
    last = max(family or entries, key=lambda entry: entry.start)
    separator = re.search(r" ?[=:] ?\Z", document.file.text[last.start : last.value_start])
    line = f"{name}{separator[0] if separator else '='}{value}"
    return insert_lines(document.file, line_end(document.file, last.value_end), [line])


def _others(draft: Draft, path: str, ignored: set[str]) -> list[tuple[int, str, str]]:
    return [
        (document.index, key, found.value)
        for document in read_documents(draft.file(path))
        for key, found in document.properties.items()
        if key not in ignored
    ]


def _caveats(config: SpringConfig, key: str) -> tuple[str, ...]:
    notes = []
    winner = config.winner(key)
    if winner and (placeholder := PLACEHOLDER.fullmatch(winner.value)):
        notes.append(
            f"{place(winner.source)} takes {key} from {placeholder['name']}. "
            "If the service's environment sets that, change it there too."
        )
    if imported := config.winner("spring.config.import") or config.winner(
        "spring.config.import[0]"
    ):
        notes.append(
            f"{place(imported.source)} imports more configuration, which was not read. "
            f"If that sets {key}, change it there."
        )
    return tuple(notes)

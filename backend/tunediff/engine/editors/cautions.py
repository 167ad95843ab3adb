"""What a reviewer must know about how much of the host an edit was made from."""

from collections.abc import Iterator
from contextlib import suppress

from tunediff.engine.editors.draft import Draft
from tunediff.engine.editors.outcome import Note, Outcome
from tunediff.engine.facts.config.spring import spring_config
from tunediff.engine.formats.config.file import ConfigError
from tunediff.engine.formats.observed import Observations, Service
from tunediff.engine.model.fixes import Intent

# By the first word of an intent's kind.
_COLLECTORS = {
    "sysctl": "sysctl-files",
    "nginx": "nginx",
    "spring": "spring-boot",
    "unit": "systemd-units",
    "container": "containers",
}


def cautions(host: Observations, intent: Intent, before: Draft, outcome: Outcome) -> Iterator[Note]:
    yield from (note if isinstance(note, Note) else Note(note) for note in outcome.notes)
    name = _COLLECTORS.get(intent.kind.partition("-")[0])
    for collector in host.collectors:
        if collector.name == name and collector.status not in ("ok", "absent"):
            yield Note(
                f"The {collector.name} collector missed something ({collector.reason}). "
                "If that is a config file, check that it does not override this change."
            )
    service = host.service(getattr(intent, "service", None) or "")
    if service and host.pasted:
        yield from _of_pasted(host, service)
    if outcome.draft is before:
        yield Note(f"The files already give {outcome.setting} {outcome.new}. Activate them.")
    for path in dict.fromkeys(path for path, _ in outcome.draft.marks[len(before.marks) :]):
        old = before.existing(path)
        if old and old.path_is_guess:
            yield Note(f"The file came without its path. If it is not {path}, change the diff's.")
        elif old is None and host.pasted:
            yield Note(
                f"The host's own files for this setting were not supplied, so {path} is a new "
                "file. Check that it does not exist yet, and that no other file overrides it."
            )


def _of_pasted(host: Observations, service: Service) -> Iterator[Note]:
    if service.kind == "nginx" and any(
        f.is_excerpt for f in host.files if f.path in service.config
    ):
        yield Note(
            "nginx.conf and the other sites were not supplied. Check that they do not use the "
            "same upstream or listen address, or supply `nginx -T`."
        )
    if service.kind == "spring-boot":
        with suppress(ConfigError):
            config = spring_config(host, service)
            if config.written_profiles:
                yield Note(
                    f"The active profile was taken to be {', '.join(config.profiles)}. If the "
                    "service is started with another, make the change for that one."
                )

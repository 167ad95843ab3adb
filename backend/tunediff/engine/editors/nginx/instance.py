"""One nginx service: its configuration in a draft, and the commands that address it."""

import shlex
from collections.abc import Collection

from tunediff.engine.editors.draft import Draft, UnsafeEditError
from tunediff.engine.editors.outcome import Outcome, place
from tunediff.engine.facts.config.nginx import NginxConfig, Node
from tunediff.engine.formats.observed import Service
from tunediff.engine.model.base import Activation
from tunediff.engine.model.plan import Step

_USUAL_CONFIG = "/etc/nginx/nginx.conf"


def load_config(draft: Draft, service: Service) -> NginxConfig:
    if not service.config:
        raise UnsafeEditError(f"The configuration of {service.name} was not captured.")
    return NginxConfig.load(draft.files, service.config[0], service.versions.get("nginx"))


def require_includes(config: NginxConfig, blocks: Collection[Node | None]) -> None:
    """Refuse when one of these blocks includes a file that we cannot see."""
    for include in config.unread:
        if include.parent in blocks:
            raise UnsafeEditError(
                f"{place(include.source)} includes {include.value}, which was not captured "
                "and could clash with an edit."
            )


def nginx_command(service: Service, *arguments: str) -> str:
    unusual = [path for path in service.config[:1] if path != _USUAL_CONFIG]
    return shlex.join(["nginx", *(["-c", *unusual] if unusual else []), *arguments])


def reloading(
    draft: Draft,
    service: Service,
    *,
    setting: str,
    old: str | None,
    new: str,
    verify: Step | None = None,
    notes: tuple[str, ...] = (),
) -> Outcome:
    """The outcome of an nginx edit, which a reload activates."""
    description = f"Check the configuration of {service.name}."
    validate = Step(phase="validate", description=description, command=nginx_command(service, "-t"))
    steps = (validate, verify) if verify else (validate,)
    name = f"{service.name} {setting}"
    return Outcome(draft, name, old, new, Activation.RELOAD, steps, (service.name,), notes=notes)

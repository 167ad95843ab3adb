"""Sets a container's sysctls and limits in its Compose file, or says how to elsewhere."""

import posixpath
import shlex
from collections.abc import Sequence

from tunediff.engine.editors.ceilings import merged
from tunediff.engine.editors.compose_text import Definition
from tunediff.engine.editors.draft import Draft, UnsafeEditError
from tunediff.engine.editors.outcome import Outcome, require_plain
from tunediff.engine.formats.config.file import ConfigError
from tunediff.engine.formats.observed import Observations
from tunediff.engine.formats.observed.programs import Container
from tunediff.engine.model.base import Activation
from tunediff.engine.model.fixes import SetContainerOption, SetSysctl
from tunediff.engine.model.plan import Step

# The flag of `docker run`, Compose's key, and what Kubernetes has.
_FORMS = {
    "nofile": ("--ulimit nofile={0}:{0}", "ulimits.nofile", "# Set it in the node's runtime."),
    "nproc": ("--ulimit nproc={0}:{0}", "ulimits.nproc", "# Set it in the node's runtime."),
    "pids": ("--pids-limit {0}", "pids_limit", "# In the kubelet:\npodPidsLimit: {0}"),
    "cpus": ("--cpus {0}", "cpus", 'resources:\n  limits:\n    cpu: "{0}"'),
    "cpuset": ("--cpuset-cpus {0}", "cpuset", "# Use the kubelet's static CPU manager policy."),
    "memory": ("--memory {0}", "mem_limit", "resources:\n  limits:\n    memory: {1}"),
    "seccomp": (
        "--security-opt seccomp={0}",
        "security_opt.seccomp",
        "securityContext:\n  seccompProfile:\n    type: Unconfined",
    ),
}


def set_container_sysctl(
    draft: Draft, host: Observations, intent: SetSysctl, live: str | None, value: str
) -> Outcome:
    key = intent.key
    forms = (
        f"# docker run\n--sysctl {shlex.quote(f'{key}={value}')}\n\n"
        f'# Compose, in the service\nsysctls:\n  {key}: "{value}"\n\n'
        "# Kubernetes, in the pod. The kubelet may need --allowed-unsafe-sysctls.\n"
        f'securityContext:\n  sysctls:\n    - name: {key}\n      value: "{value}"\n'
    )
    ids = {p.container for p in host.processes.values() if p.netns == intent.namespace}
    try:
        members = [(c, d) for id in ids for c, d in _definitions(draft, host, id)]
        # A container that joins another's network cannot set its sysctls.
        owners = [(c, d) for c, d in members if d.get(["network_mode"]) in (None, "bridge")]
        if len({container.compose_service for container, _ in owners}) != 1:
            raise UnsafeEditError(
                f"{key} is set for each network namespace, and this one is not the host's. "
                "Set it where the container is defined, then recreate the container."
            )
        container, definition = owners[0]
        value = merged(key, definition.get(["sysctls", key]), value)
        edited = definition.put(["sysctls", key], value).draft
    except (UnsafeEditError, ConfigError) as error:
        raise UnsafeEditError(str(error), forms) from error
    return recreating(edited, container, key, live, value)


def set_container_option(draft: Draft, host: Observations, intent: SetContainerOption) -> Outcome:
    name, value = intent.name, intent.value
    require_plain(value)
    try:
        found = _definitions(draft, host, intent.container)
        if not found:
            raise UnsafeEditError(
                f"Set {name} where container {intent.container} is defined, then recreate it."
            )
        container, definition = found[0]
        paths = _paths(definition, name)
        old = definition.get(paths[0])
        for path in paths:
            definition = definition.put(path, merged(name, definition.get(path), value))
    except (UnsafeEditError, ConfigError) as error:
        raise UnsafeEditError(str(error), _other_forms(name, value)) from error
    return recreating(definition.draft, container, name, old, merged(name, old, value))


def recreating(draft: Draft, container: Container, name: str, old: str | None, new: str) -> Outcome:
    service, files = container.compose_service or "", container.compose_files
    project = container.compose_project or posixpath.basename(posixpath.dirname(files[0]))
    require_plain(service, project)
    compose = ["docker", "compose", "-p", project, *(w for file in files for w in ("-f", file))]
    check = shlex.join([*compose, "config", "--quiet"])
    recreate = Step(
        phase="activate",
        description=f"Recreate {service}. This drops its open connections.",
        command=shlex.join([*compose, "up", "--detach", "--no-deps", service]),
        drops_connections=True,
    )
    steps = (
        Step(phase="validate", description=f"Check the Compose files of {project}.", command=check),
        recreate,
        recreate.model_copy(update={"phase": "rollback"}),
    )
    setting = f"{service} {name}"
    return Outcome(draft, setting, old, new, Activation.RESTART, steps, export_only=True)


def definition_of(draft: Draft, container: Container) -> Definition | None:
    """None unless all of its Compose files were captured."""
    files = container.compose_files
    if container.compose_service and files and all(path in draft.files for path in files):
        return Definition(draft, files, container.compose_service)
    return None


def _definitions(
    draft: Draft, host: Observations, id: str | None
) -> list[tuple[Container, Definition]]:
    container = host.containers.get(id or "")
    definition = definition_of(draft, container) if container else None
    return [(container, definition)] if container and definition else []


def _paths(definition: Definition, name: str) -> Sequence[Sequence[str]]:
    """Compose refuses a limit that differs between its two spellings."""
    plain = _FORMS[name][1].split(".")
    spellings = [["deploy", "resources", "limits", name], [*plain, "soft"], [*plain, "hard"], plain]
    return [path for path in spellings if definition.get(path) is not None] or [plain]


def _other_forms(name: str, value: str) -> str:
    flag, key, pod = _FORMS[name]
    compose = f"{key.replace('.', ':' + chr(10) + '  ')}: {value}"
    compose = f"security_opt:\n  - seccomp={value}" if name == "seccomp" else compose
    size = value.upper() + "i" if value[-1].isalpha() else value
    return (
        f"# docker run\n{flag.format(value)}\n\n# Compose, in the service\n{compose}\n\n"
        f"# Kubernetes\n{pod.format(value, size)}\n"
    )

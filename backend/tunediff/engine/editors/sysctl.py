"""Sets a kernel parameter so that it holds at boot and after `sysctl --system`."""

import shlex

from tunediff.engine.editors.ceilings import satisfies
from tunediff.engine.editors.draft import Draft, UnsafeEditError, is_hidden
from tunediff.engine.editors.drop_ins import winning_drop_in
from tunediff.engine.editors.outcome import Outcome, place, require_plain
from tunediff.engine.editors.splice import Splice, append_lines, replace_value
from tunediff.engine.facts.config.setting import whole_number
from tunediff.engine.facts.config.sysctl import SYSCTL_CONF, SysctlFiles, plain_value
from tunediff.engine.formats.config.entry import Entry
from tunediff.engine.formats.observed import Observations
from tunediff.engine.model.base import Activation
from tunediff.engine.model.fixes import SetSysctl
from tunediff.engine.model.plan import Step


def set_sysctl(draft: Draft, host: Observations, intent: SetSysctl) -> Outcome:
    key, value = intent.key, intent.value
    require_plain(key, value)
    namespace = host.namespace(intent.namespace)
    if intent.namespace is not None and not (namespace and namespace.is_host):
        raise UnsafeEditError(
            f"{key} is set for each network namespace, and this one is not the host's. "
            "Set it where the container is defined, then recreate the container.",
            _container_forms(key, value),
        )
    reading = host.sysctls.get(key) or (namespace.sysctls.get(key) if namespace else None)
    live = reading.value if reading else None
    if live is not None and satisfies(key, live, value):
        value = " ".join(live.split())
    saved = SysctlFiles(draft.files).on_reload(key)
    if saved and satisfies(key, saved.value, value):
        value = saved.value

    # An edit for one loader often serves the other, so each is looked up afresh.
    for find in (SysctlFiles.procps_winner, SysctlFiles.systemd_winner):
        if not _gives(winner := find(SysctlFiles(draft.files), key), key, value):
            draft = draft.apply([_override(draft, winner, key, value)])
    files = SysctlFiles(draft.files)
    for winner in (files.procps_winner(key), files.systemd_winner(key)):
        if not _gives(winner, key, value):
            rival = place(winner.source) if winner else "Another file"
            raise UnsafeEditError(f"{rival} would still decide {key}.")
    return Outcome(
        draft,
        setting=key,
        old=live or (saved.value if saved else None),
        new=value,
        activation=Activation.RESTART if intent.restart else Activation.LIVE,
        steps=_steps(key, value, live),
        services=intent.restart,
    )


def _gives(winner: Entry | None, key: str, value: str) -> bool:
    if winner is None:
        return False
    # The kernel ignores a comment after one integer, and rejects it after anything else.
    written = plain_value(winner) if whole_number(value) is not None else winner.value
    return satisfies(key, written, value)


def _override(draft: Draft, winner: Entry | None, key: str, value: str) -> Splice:
    if (
        winner
        and winner.key == key
        and winner.file.real_path.startswith("/etc/")
        and not is_hidden(winner.file, winner.start, winner.value_end)
    ):
        old = plain_value(winner)
        if whole_number(old) is not None and whole_number(value) is not None:
            at = winner.value_start
            return Splice(winner.file.real_path, at, at + len(old), value)
        return replace_value(winner, value)
    if winner and winner.file.path == SYSCTL_CONF:
        return append_lines(winner.file, [f"{key} = {value}"])
    drop_in = winning_drop_in(draft, "/etc/sysctl.d", winner.file if winner else None)
    return append_lines(drop_in, [f"{key} = {value}"])


def _steps(key: str, value: str, live: str | None) -> tuple[Step, ...]:
    # Loading the whole file would also set every other key in it.
    def write(text: str) -> str:
        return shlex.join(["sysctl", "-w", f"{key}={' '.join(text.split())}"])

    read = shlex.join(["sysctl", key])
    steps = [
        Step(phase="activate", description=f"Set {key} now.", command=write(value)),
        Step(phase="verify", description=f"{key} should read {value}.", command=read),
    ]
    if live is None:
        steps.append(Step(phase="validate", description=f"Note the present {key}.", command=read))
        steps.append(Step(phase="rollback", description=f"Set {key} back to the value you noted."))
    else:
        description = f"Set {key} back; restoring the file does not."
        steps.append(Step(phase="rollback", description=description, command=write(live)))
    return tuple(steps)


def _container_forms(key: str, value: str) -> str:
    return (
        f"# docker run\n--sysctl {shlex.quote(f'{key}={value}')}\n\n"
        f'# Compose, in the service\nsysctls:\n  {key}: "{value}"\n\n'
        "# Kubernetes, in the pod. The kubelet may need --allowed-unsafe-sysctls.\n"
        f'securityContext:\n  sysctls:\n    - name: {key}\n      value: "{value}"\n'
    )

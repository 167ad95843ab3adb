"""Sets a resource limit of a systemd service."""

import math
import re
import shlex

from tunediff.engine.editors.draft import Draft, UnsafeEditError, is_hidden
from tunediff.engine.editors.drop_ins import winning_drop_in
from tunediff.engine.editors.outcome import Outcome, require_plain
from tunediff.engine.editors.splice import Splice, append_lines, replace_value
from tunediff.engine.facts.config.setting import whole_number
from tunediff.engine.facts.config.systemd import ADMIN_DIRECTORY, UnitConfig
from tunediff.engine.formats.config.unit import parse_unit
from tunediff.engine.formats.observed import Limit, Observations
from tunediff.engine.model.base import Activation
from tunediff.engine.model.fixes import SetUnitLimit
from tunediff.engine.model.plan import Step

_KERNEL_NAMES = {"LimitNOFILE": "open files", "LimitNPROC": "processes"}


def is_system_service(unit: str) -> bool:
    """False for a scope or a user's manager, whose restart would end someone's session."""
    named_well = re.fullmatch(r"\w[\w:.@-]*\.service", unit, re.ASCII)
    return named_well is not None and not unit.startswith("user@")


def set_unit_limit(draft: Draft, host: Observations, intent: SetUnitLimit) -> Outcome:
    unit, name = intent.unit, intent.name
    require_plain(name, intent.value)
    if not is_system_service(unit):
        raise UnsafeEditError(f"{unit} is not a system service that can take a drop-in.")
    config = UnitConfig(draft.files, unit)
    saved, live = config.get(name), _live_limit(host, unit, name)
    value = _without_lowering(intent.value, saved.value if saved else None, live)
    if saved is None or saved.value != value:
        draft = draft.apply([_override(draft, config, unit, name, value)])
        result = UnitConfig(draft.files, unit).get(name)
        if result is None or result.value != value:
            raise UnsafeEditError(f"Another file of {unit} would still decide {name}.")
    check = shlex.join(["systemd-analyze", "verify", unit])
    show = shlex.join(["systemctl", "show", "--property", name, unit])
    reread = "Have systemd read its files again."
    return Outcome(
        draft,
        setting=f"{unit} {name}",
        old=saved.value if saved else _format(live.soft, live.hard) if live else None,
        new=value,
        activation=Activation.RESTART,
        steps=(
            Step(phase="validate", description=f"Check {unit}.", command=check),
            Step(phase="activate", description=reread, command="systemctl daemon-reload"),
            Step(phase="verify", description=f"{unit} should have the new {name}.", command=show),
            Step(phase="rollback", description=reread, command="systemctl daemon-reload"),
        ),
        units=(unit,),
    )


def _override(draft: Draft, config: UnitConfig, unit: str, name: str, value: str) -> Splice:
    own, winner = f"{ADMIN_DIRECTORY}/{unit}", config.winner(name)
    # A template or a service.d file also serves other units, so it is overridden instead.
    if (
        winner
        and (winner.file.real_path == own or winner.file.real_path.startswith(f"{own}.d/"))
        and not is_hidden(winner.file, winner.start, winner.value_end)
    ):
        return replace_value(winner, value)
    rival = winner.file if winner and winner.file is not config.unit_file else None
    drop_in = winning_drop_in(draft, f"{own}.d", rival)
    in_service = [section.name for section in parse_unit(drop_in)][-1:] == ["Service"]
    return append_lines(drop_in, [*([] if in_service else ["[Service]"]), f"{name}={value}"])


def _live_limit(host: Observations, unit: str, name: str) -> Limit | None:
    members = (process for process in host.processes.values() if process.unit == unit)
    limits = (process.limits.get(_KERNEL_NAMES.get(name, "")) for process in members)
    return max((limit for limit in limits if limit), key=lambda limit: limit.hard, default=None)


def _without_lowering(wanted: str, saved: str | None, live: Limit | None) -> str:
    """One number sets both limits, so it would cut the usual hard limit of 524,288."""
    want, have = _parse(wanted), _parse(saved or "")
    if want is None:
        return wanted
    soft = max(want[0], have[0] if have else 0)
    hard = max(want[1], soft, have[1] if have else 0, live.hard if live else 0)
    return saved if saved and have == (soft, hard) else _format(soft, hard)


def _parse(text: str) -> tuple[float, float] | None:
    soft, _, hard = text.partition(":")
    low, high = (math.inf if s == "infinity" else whole_number(s) for s in (soft, hard or soft))
    return None if low is None or high is None else (low, high)


def _format(soft: float, hard: float) -> str:
    low, high = ("infinity" if n == math.inf else str(int(n)) for n in (soft, hard))
    return low if low == high else f"{low}:{high}"

"""A plan as one POSIX shell script that checks, applies and rolls back."""

import hashlib
import shlex
from collections.abc import Iterable, Iterator
from importlib.resources import files

from tunediff.engine.editors.export.patch import export_patch
from tunediff.engine.editors.export.shell import comment, quoted, rewrite, visible
from tunediff.engine.model.base import InputError
from tunediff.engine.model.plan import FileChange, Plan, Step

_USAGE = """\
  sh SCRIPT check       says whether each file is as it was captured, and changes nothing
  sh SCRIPT apply       writes the files, validates, activates and verifies; undoes a failure
  sh SCRIPT rollback    restores the files and the live values

  --restart             also run the steps that drop connections, instead of printing them
  --no-activate         only write the files
  --root DIR            only write the files, under DIR
"""


def export_script(plan: Plan, title: str = "A TuneDiff plan") -> str:
    """It needs only sh, sed and coreutils, and writes nothing unless every file is as captured."""
    identity = export_patch(plan) + "".join(step.command or "" for step in plan.steps)
    numbers = " ".join(str(number) for number in range(1, len(plan.changes) + 1))
    parts = [
        ["#!/bin/sh", *comment(f"{visible(title)}\n\n{_USAGE}")],
        *(comment(f"{step.message}\n{step.snippet or ''}") for step in plan.manual),
        [f"plan={hashlib.sha256(identity.encode()).hexdigest()[:16]}", f"files='{numbers}'"],
        *(_file(number, change) for number, change in enumerate(plan.changes, 1)),
        *_phases(plan),
    ]
    runtime = (files(__package__) / "runtime.sh").read_text()
    return "".join("\n".join(part) + "\n\n" for part in parts) + runtime


def _file(number: int, change: FileChange) -> list[str]:
    if change.new_fingerprint is None:
        raise InputError(f"The plan has no fingerprint for {change.path}. Make it again.")

    def side(name: str, fingerprint: str | None, secrets: Iterable[int]) -> str:
        digest = shlex.quote((fingerprint or "absent").removeprefix("sha256:"))
        return f"{name}={digest} {name}_secrets='{';'.join(f'{line}d' for line in secrets)}'"

    facts = [
        f"path={shlex.quote(change.path)}",
        side("before", change.base_fingerprint, change.base_redacted_lines),
        side("after", change.new_fingerprint, change.new_redacted_lines),
    ]
    reasons = "".join(f"{edit.setting}: {edit.reason}\n" for edit in change.edits)
    return [
        *comment(f"{reasons}\n{change.diff}"),
        *_function(f"file_{number}", facts),
        *_function(f"after_{number}", rewrite(change.diff)),
        *_function(f"before_{number}", rewrite(change.diff, reverse=True)),
    ]


def _phases(plan: Plan) -> Iterator[list[str]]:
    def steps(phase: str) -> list[Step]:
        return [step for step in plan.steps if step.phase == phase]

    def each(commands: Iterable[str], on_failure: str = "return") -> list[str]:
        return [f"{command} || {on_failure}" for command in commands]

    # The plan's first rollback step restores the files, which the script does by itself.
    back = steps("rollback")[bool(plan.changes) :]
    remember = [f"remember {shlex.quote(step.sysctl)}" for step in back if step.sysctl]
    checks = [step for step in steps("verify") if step.command and step.expected is not None]
    validations = [_call(step) for step in steps("validate") if step.command]
    yield _function("validate", each([*validations, *remember]))
    yield _function("activate", each(map(_call, steps("activate"))))
    yield _function("verify", each(map(_call, checks)))
    yield _function("advise", (_advice(step) for step in steps("verify") if step not in checks))
    yield _function("deactivate", each(map(_call, back), "failed=1"))


def _call(step: Step) -> str:
    command = shlex.quote(step.command or "")
    if step.sysctl:
        return f"recall {shlex.quote(step.sysctl)} {command}"
    if step.command is None:
        return f"by_hand {quoted(step.description)}"
    if step.expected is not None:
        return f"expect {command} {shlex.quote(step.expected)}"
    if step.drops_connections:
        return f"disruptive {quoted(step.description)} {command}"
    return f"run {command}"


def _advice(step: Step) -> str:
    text = f"{step.description} Run: {step.command}" if step.command else step.description
    return f"by_hand {quoted(text)}"


def _function(name: str, body: Iterable[str]) -> list[str]:
    return [f"{name}() {{", *([f"  {line}" for line in body] or ["  :"]), "}"]

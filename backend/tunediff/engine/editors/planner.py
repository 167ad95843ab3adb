"""Turns findings into one plan for a host."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tunediff.engine.editors.asks import ask_of
from tunediff.engine.editors.cautions import cautions
from tunediff.engine.editors.ceilings import amount
from tunediff.engine.editors.describe import Granted, describe, file_change
from tunediff.engine.editors.diff import diffs_between
from tunediff.engine.editors.dispatch import edit
from tunediff.engine.editors.draft import Draft, UnsafeEditError
from tunediff.engine.editors.layers import gaps
from tunediff.engine.editors.managed import managed_mark
from tunediff.engine.editors.outcome import Note, Outcome, place
from tunediff.engine.editors.steps import ordered_steps
from tunediff.engine.editors.wishes import Wish, Wishes
from tunediff.engine.formats.config.file import ConfigError, printable
from tunediff.engine.formats.observed import HOST_ROOT, Observations
from tunediff.engine.model import fixes
from tunediff.engine.model.base import Activation
from tunediff.engine.model.findings import Finding
from tunediff.engine.model.plan import FileChange, InvalidValueError, ManualStep, Plan, PlanOptions


def make_plan(
    host: Observations, findings: Sequence[Finding], options: PlanOptions | None = None
) -> Plan:
    """`findings` are in rank order. Raises InvalidValueError for a bad value in `options`."""
    first = _Planner(host, options or PlanOptions(), set())
    plan = first.plan(findings)
    # Half of a trade-off can do harm, as when metrics are exposed but not confined to loopback.
    return _Planner(host, first.options, first.failed).plan(findings) if first.failed else plan


class _Planner:
    def __init__(
        self, host: Observations, options: PlanOptions, failed: set[tuple[str, str]]
    ) -> None:
        self._host, self.options = host, options
        self.failed = failed
        """The trade-offs with an edit that cannot be made."""
        self._start = self._draft = Draft(host.files_in(HOST_ROOT))
        self._wishes = Wishes(host, options)
        self._granted: list[Granted] = []
        self._manual: list[ManualStep] = []

    def plan(self, findings: Sequence[Finding]) -> Plan:
        self._grant([(finding, intent) for finding in findings for intent in finding.fix.intents])
        self._close_gaps()
        draft, options = self._draft, self.options
        granted = [_without_needless_restart(one, self._granted) for one in self._granted]
        changes = tuple(self._whole_files_changes(granted))
        checks = [finding.check_command for one in granted for finding in one.wish.findings]
        named = dict.fromkeys((*options.drop, *options.values, *options.accept_risks))
        return Plan(
            changes=changes,
            steps=ordered_steps(self._host, [g.outcome for g in granted], checks, bool(changes)),
            manual=tuple(dict.fromkeys(self._manual)),
            pending=tuple(describe(one, None) for one in granted if not draft.marks[one.marks]),
            offers=self._wishes.offers,
            unused_options=tuple(id for id in named if id not in self._wishes.ids),
        )

    def _whole_files_changes(self, granted: Sequence[Granted]) -> Iterator[FileChange]:
        """A sysctl's other files and live value can be set, though one file was only excerpted."""
        for path, file in self._draft.edited.items():
            change = file_change(self._start, self._draft, path, granted)
            if not file.is_excerpt:
                yield change
                continue
            lines = [line for line in change.diff.splitlines()[2:] if line.startswith(("-", "+"))]
            self._manual += [
                ManualStep(finding=key, message=_not_whole(path), snippet="\n".join(lines))
                for edited in change.edits
                for key in edited.findings
            ]

    def _grant(self, asked: Sequence[tuple[Finding, fixes.Intent]]) -> None:
        for wish in self._wishes.gather(asked):
            self._manual += _conflicts(wish)
            before = self._draft
            try:
                outcome = edit(before, self._host, wish.intent)
                if not wish.intent.kind.startswith("sysctl"):
                    _require_whole(before, outcome.draft)
                if not self.options.edit_managed:
                    _require_unmanaged(before, outcome.draft)
                if wish.trade_offs & self.failed:
                    raise UnsafeEditError(
                        f"Set {outcome.setting} by hand, together with the rest of its trade-off."
                    )
            except (UnsafeEditError, ConfigError) as error:
                snippet = error.snippet if isinstance(error, UnsafeEditError) else None
                snippet = ask_of(wish.intent).line if snippet is None else snippet
                note = Note(str(error), snippet or None)
                self._manual += _manual(wish.findings, note)
                self.failed |= set() if wish.intent.kind == "by-hand" else wish.trade_offs
                continue
            _require_chosen_value(wish, outcome)
            if outcome.draft is before and outcome.new is None:
                continue
            for note in cautions(self._host, wish.intent, before, outcome):
                self._manual += _manual(wish.findings, note, is_caution=True)
            marks = slice(len(before.marks), len(outcome.draft.marks))
            self._granted.append(Granted(wish, outcome, marks))
            self._draft = outcome.draft

    def _close_gaps(self) -> None:
        """Add the edits without which the others would do harm, and warn of what is left."""
        found = gaps(self._host, self._draft, self._granted)
        needed = [(f, gap.remedy) for gap in found for f in gap.findings if gap.remedy]
        if needed := [pair for pair in needed if not self._wishes.knows(pair[1])]:
            self._grant(needed)
            found = gaps(self._host, self._draft, self._granted)
        for gap in found:
            self._manual += _manual(gap.findings, Note(gap.message), is_caution=True)


def _not_whole(path: str) -> str:
    return printable(f"The whole of {path} was not supplied, so make this change in it by hand.")


def _require_whole(before: Draft, after: Draft) -> None:
    for path, _ in after.marks[len(before.marks) :]:
        if after.edited[path].is_excerpt:
            raise UnsafeEditError(_not_whole(path))


def _require_unmanaged(before: Draft, after: Draft) -> None:
    for path, offset in after.marks[len(before.marks) :]:
        file = after.edited[path]
        if mark := managed_mark(file, file.line_at(offset)):
            raise UnsafeEditError(
                f'{place(mark)} says "{mark.text[:120]}", so an edit here would be overwritten. '
                "Make this change in the source of that file.",
                diffs_between(before, after),
            )


def _require_chosen_value(wish: Wish, outcome: Outcome) -> None:
    """An editor keeps a ceiling that is higher already, which would hide a user's mistake."""
    chosen = ask_of(wish.intent).value
    want, got = amount(chosen), amount((outcome.new or "").partition(":")[0])
    if wish.chosen and want is not None and got is not None and got > want:
        cause = f"{chosen} would lower a ceiling that is {outcome.new} now."
        raise InvalidValueError(wish.id, printable(cause))


def _without_needless_restart(one: Granted, granted: Sequence[Granted]) -> Granted:
    """A reload calls listen() again where the backlog changed, and so picks up somaxconn."""
    intent = one.wish.intent
    if not isinstance(intent, fixes.SetSysctl) or intent.key != "net.core.somaxconn":
        return one
    if intent.namespace is not None:
        return one
    relistening = [
        finding
        for other in granted
        if isinstance(other.wish.intent, fixes.SetNginxBacklog)
        and other.outcome.old != other.outcome.new
        for finding in other.wish.findings
    ]
    needed = {
        service
        for finding in one.wish.findings
        if finding not in relistening
        for wanted in finding.fix.intents
        if isinstance(wanted, fixes.SetSysctl) and wanted.key == intent.key
        for service in wanted.restart
    }
    services = tuple(service for service in intent.restart if service in needed)
    activation = one.outcome.activation if services or not intent.restart else Activation.RELOAD
    return replace(one, outcome=replace(one.outcome, services=services, activation=activation))


def _conflicts(wish: Wish) -> Iterator[ManualStep]:
    kept = ask_of(wish.intent)
    for finding, intent in wish.overruled:
        message = (
            f"This asks for {kept.name} {ask_of(intent).value}, but the plan has {kept.value} "
            f"for {wish.findings[0].rule}, which ranks higher."
        )
        yield from _manual([finding], Note(message), is_caution=True)


def _manual(
    findings: Sequence[Finding], note: Note, *, is_caution: bool = False
) -> Iterator[ManualStep]:
    for finding in findings:
        yield ManualStep(
            finding=finding.key,
            message=printable(note.message),
            snippet=note.snippet and printable(note.snippet),
            kind="caution" if is_caution else "change",
        )

"""What a change's ticket says."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import UTC, datetime
from uuid import UUID

from tunediff.engine.model.base import Activation
from tunediff.engine.model.findings import Evidence
from tunediff.engine.model.plan import Step
from tunediff.server.changes.content import edits_of
from tunediff.server.changes.schemas import ChangeDetail, ChangeHostDetail
from tunediff.server.loadtests.schemas import LoadTestComparison
from tunediff.server.tickets.document import (
    Block,
    Code,
    Heading,
    Item,
    Items,
    Paragraph,
    Section,
    Table,
    Ticket,
)

_ACTIVATION = {
    Activation.LIVE: "It applies live.",
    Activation.RELOAD: "It needs a reload.",
    Activation.RESTART: "It needs a restart.",
    Activation.REBOOT: "It needs a reboot.",
}


def compose(change: ChangeDetail, results: Mapping[UUID, LoadTestComparison], url: str) -> Ticket:
    """`results` is by host. A section with nothing to say is left out."""

    def per_host(blocks_of: Callable[[ChangeHostDetail], Iterable[Block]]) -> Iterator[Block]:
        hosts_by_text: dict[tuple[Block, ...], list[str]] = {}
        for host in change.hosts:
            if blocks := tuple(blocks_of(host)):
                hosts_by_text.setdefault(blocks, []).append(host.name)
        for blocks, names in hosts_by_text.items():
            if len(change.hosts) > 1:
                yield Heading(text=", ".join(names))
            yield from blocks

    parts = [
        ("summary", "Summary", _summary(change, url)),
        ("hosts", "Hosts", _hosts(change)),
        ("evidence", "Evidence", per_host(_evidence)),
        ("diffs", "Diffs", per_host(_diffs)),
        ("risk", "Risk", _risk(change)),
        ("implementation", "Implementation steps", per_host(_implementation)),
        ("back_out", "Back-out plan", per_host(lambda host: _steps(host.runbook.back_out))),
        ("test_plan", "Test plan", per_host(_test_plan)),
        ("approvals", "Approvals", _approvals(change)),
        ("result", "Before and after", per_host(lambda host: _result(results.get(host.id)))),
    ]
    sections = (Section(key=key, title=title, blocks=tuple(blocks)) for key, title, blocks in parts)
    return Ticket(
        title=f"Change {change.number}: {change.title}",
        sections=tuple(section for section in sections if section.blocks),
    )


def _summary(change: ChangeDetail, url: str) -> Iterator[Block]:
    if change.description:
        yield Paragraph(text=change.description)
    yield _bullets(finding.fix.summary for host in change.hosts for finding in host.findings)
    yield Table(
        header=("State", "Author", "Created", "In TuneDiff"),
        rows=((change.state.replace("-", " "), change.author, _time(change.created_at), url),),
    )


def _hosts(change: ChangeDetail) -> Iterator[Block]:
    yield Table(
        header=("Host", "Files changed", "Applied"),
        rows=tuple(
            (
                host.name,
                str(len(host.plan.changes)),
                _time(host.applied_at) if host.applied_at else "not yet",
            )
            for host in change.hosts
        ),
    )


def _evidence(host: ChangeHostDetail) -> Iterator[Block]:
    for finding in host.findings:
        doubt = "" if finding.confirmed else " (not confirmed)"
        yield Paragraph(text=f"{finding.priority}{doubt}: {finding.title}")
        yield Paragraph(text=f"{finding.rule} on {finding.subject}. {finding.priority_reason}")
        yield Table(
            header=("Measurement", "Value", "Compared with", "Source"),
            rows=tuple(
                (each.label, each.value, each.threshold or "", _sources(each))
                for each in finding.evidence
            ),
        )


def _sources(evidence: Evidence) -> str:
    places = (f"{s.path}:{s.line}" if s.line else s.path for s in evidence.sources)
    return ", ".join(dict.fromkeys(places))


def _diffs(host: ChangeHostDetail) -> Iterator[Block]:
    for file in host.plan.changes:
        verb = "Create" if file.base_fingerprint is None else "Edit"
        yield Paragraph(text=f"{verb} {file.path}:")
        yield Code(text=file.diff, language="diff")
        yield _bullets(
            f"{edit.setting}: {edit.old or 'not set'} → {edit.new or 'removed'}. {edit.reason}"
            for edit in file.edits
        )


def _risk(change: ChangeDetail) -> Iterator[Block]:
    sentences = [f"{change.risk.capitalize()} risk."]
    if change.activation:
        sentences.append(_ACTIVATION[change.activation])
    if any(step.drops_connections for host in change.hosts for step in host.runbook.implement):
        sentences.append("Open connections will be dropped.")
    yield Paragraph(text=" ".join(sentences))
    edits = edits_of(host.plan for host in change.hosts)
    rows = dict.fromkeys((edit.setting, str(edit.risk), str(edit.activation)) for edit in edits)
    yield Table(header=("Setting", "Risk", "Takes effect"), rows=tuple(rows))
    notes = [f.fix.risk_note for host in change.hosts for f in host.findings if f.fix.risk_note]
    if notes:
        yield _bullets(notes)


def _implementation(host: ChangeHostDetail) -> Iterator[Block]:
    yield from _steps(host.runbook.implement)
    if host.plan.manual:
        yield Paragraph(text="To check or do by hand, because the patch does not cover it:")
        yield Items(
            items=tuple(
                Item(text=step.message, code=Code(text=step.snippet) if step.snippet else None)
                for step in host.plan.manual
            )
        )


def _test_plan(host: ChangeHostDetail) -> Iterator[Block]:
    rules = ", ".join(dict.fromkeys(finding.rule for finding in host.findings))
    last = (
        "Run the same load test before and after the change, and add the results to it.",
        f"Check that a capture under that load resolves {rules}.",
    )
    yield from _steps(host.runbook.verify + [Step(phase="verify", description=s) for s in last])


def _approvals(change: ChangeDetail) -> Iterator[Block]:
    if not change.approvals:
        yield Paragraph(text="Not approved.")
        return
    own = " (the author, as the organisation's only member)"
    yield Table(
        header=("Approved by", "When", "Comment"),
        rows=tuple(
            (each.actor + (own if each.self_approved else ""), _time(each.created_at), each.comment)
            for each in change.approvals
        ),
    )
    yield Paragraph(text=f"The approval holds only for the diffs with hash {change.content_hash}.")


def _result(result: LoadTestComparison | None) -> Iterator[Block]:
    if result is None:
        return
    yield Table(
        header=("Figure", "Before", "After", "Difference", "Interval", "Effect"),
        rows=tuple(tuple(row.model_dump().values()) for row in result.rows),
    )
    yield _bullets([result.summary, *(each.text for each in result.mismatches), *result.caveats])


def _steps(steps: list[Step]) -> Iterator[Block]:
    items = tuple(
        Item(
            text=step.description + (" (Drops connections.)" if step.drops_connections else ""),
            code=Code(text=step.command, language="sh") if step.command else None,
        )
        for step in steps
    )
    if items:
        yield Items(items=items, numbered=True)


def _bullets(lines: Iterable[str]) -> Items:
    return Items(items=tuple(Item(text=line) for line in dict.fromkeys(lines)))


def _time(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"

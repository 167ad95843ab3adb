"""`tunediff analyze`: findings and diffs for a bundle. It needs no server."""

import json
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from tunediff.cli.report_view import inert, render
from tunediff.engine.analysis import MAX_BUNDLE_BYTES, analyze_bundle
from tunediff.engine.model.base import InputError, Priority
from tunediff.engine.model.report import Report

app = typer.Typer()
_WIDEST = 110


@app.command()
def analyze(
    path: Annotated[
        Path, typer.Argument(metavar="BUNDLE", help="A file from `tunediff-agent collect`.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
    fail_on: Annotated[
        Priority | None,
        typer.Option(case_sensitive=False, help="Exit with 1 on a finding this urgent, or more."),
    ] = None,
) -> None:
    """Name the limits that hold a host back, with the diffs that lift them."""
    report = _analyze(path)
    if as_json:
        # json.dumps escapes every control character, which pydantic's own dump does not.
        typer.echo(json.dumps(report.model_dump(mode="json"), indent=2))
    else:
        console = Console(highlight=False, markup=False, emoji=False)
        console.width = min(console.width, _WIDEST)
        render(console, report)
    if fail_on and any(finding.priority <= fail_on for finding in report.findings):
        raise typer.Exit(1)


def _analyze(path: Path) -> Report:
    try:
        with path.open("rb") as file:
            return analyze_bundle(file.read(MAX_BUNDLE_BYTES + 1))
    except (OSError, InputError) as error:
        cause = f"{error.strerror}." if isinstance(error, OSError) else error
        typer.echo(inert(f"Cannot analyse {path}: {cause}"), err=True)
        raise typer.Exit(2) from error

"""`tunediff loadtest`: read load-test results. It needs no server."""

import io
import json
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tunediff.engine.formats.loadtests import LoadTestRun, read_runs
from tunediff.engine.formats.loadtests.figures import figures
from tunediff.engine.model.base import InputError

app = typer.Typer(help="Read load-test results.", no_args_is_help=True)


@app.callback()
def _group() -> None:
    """Read load-test results."""


@app.command()
def show(
    file: Annotated[Path, typer.Argument(help="What the load-test tool printed or saved.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON document.")] = False,
) -> None:
    """Show a result's throughput, latency and errors."""
    runs = _read(file)
    if as_json:
        first, *others = (run.model_dump(mode="json") for run in runs)
        typer.echo(json.dumps({**first, "other_runs": others}, indent=2))
        return
    console = Console(highlight=False)
    for number, run in enumerate(runs, start=1):
        if len(runs) > 1:
            console.rule(f"Run {number} of {len(runs)}")
        _print(console, run)


def _read(file: Path) -> tuple[LoadTestRun, ...]:
    try:
        with file.open("rb") as stream:
            return read_runs(stream if stream.seekable() else io.BytesIO(stream.read()))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from error


def _print(console: Console, run: LoadTestRun) -> None:
    target = "".join(char if char.isprintable() else "?" for char in run.target or "")
    console.print(Text.assemble((run.tool, "bold"), " ", target))
    table = Table(box=None, show_header=False)
    table.add_column()
    table.add_column(justify="right")
    for label, value, text in figures(run):
        table.add_row(label, Text(text, style="dim" if value is None else ""))
    console.print(table)
    for caveat in run.caveats:
        console.print(Text(caveat, style="dim"))

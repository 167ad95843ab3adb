import json
from pathlib import Path
from typing import Annotated

import typer

from tunediff.cli.loadtest import inputs, output
from tunediff.engine.model.base import InputError


def check(
    files: Annotated[list[Path], typer.Argument(help="Load-test results.")],
    targets_file: inputs.TargetsFile = None,
    target: inputs.TargetList = None,
    bundle: inputs.Bundles = None,
    as_json: inputs.AsJson = False,
    as_markdown: inputs.AsMarkdown = False,
) -> None:
    """Exit with 1 unless every run meets every target."""
    inputs.one_format(as_json, as_markdown)
    targets = inputs.read_targets(targets_file, target)
    if targets is None:
        raise InputError("Give --targets FILE, or a --target such as max_p99_ms=70.")
    checked = inputs.check_runs(inputs.read_named(files), targets, bundle)
    if as_json:
        typer.echo(json.dumps(output.targets_json(checked), indent=2))
    else:
        sections = [output.targets_section(checked)]
        output.print_sections("Load test", sections, as_markdown=as_markdown)
    if not output.targets_met(checked):
        raise typer.Exit(inputs.GATE_FAILED)

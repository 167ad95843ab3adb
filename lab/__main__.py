"""Drive a lab host by hand or from the browser tests: `python -m lab --help`."""

import contextlib
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from lab import agent, overloaded_nginx
from lab.host import LabHost
from lab.processes import LabError, exit_on_termination

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
Folder = Annotated[Path, typer.Argument(help="The lab host's scratch folder.")]


@app.command()
def up(
    folder: Folder,
    hostname: str = "web-1",
    token: Annotated[str | None, typer.Option(help="Enrol the agent with this token.")] = None,
    port: Annotated[int, typer.Option(help="The TuneDiff server's loopback port.")] = 8000,
) -> None:
    """Run an overloadable nginx host until Ctrl-C."""
    exit_on_termination()
    with contextlib.ExitStack() as stack, contextlib.suppress(KeyboardInterrupt):
        host = stack.enter_context(overloaded_nginx.started(folder, hostname))
        if token:
            agent.enroll(host, stack.enter_context(agent.server_link(host, port)), token)
        print(f"{hostname} is up", flush=True)
        signal.pause()


@app.command()
def measure(
    folder: Folder,
    seconds: Annotated[int, typer.Option(min=2, max=120)] = 10,
    upload: Annotated[bool, typer.Option(help="Send the bundle to the server.")] = False,
) -> None:
    """Capture a bundle under load, and print wrk's result."""
    host = LabHost(folder)
    result = overloaded_nginx.measure(host, seconds)
    if upload:
        agent.upload(host)
    print(f"Bundle: {result.bundle}", file=sys.stderr)
    print(result.wrk_output, end="")


@app.command()
def apply(folder: Folder, patch: Path) -> None:
    """Apply a change's patch inside the lab host, and activate it."""
    overloaded_nginx.apply(LabHost(folder), patch.read_text())


if __name__ == "__main__":
    try:
        app()
    except LabError as error:
        sys.exit(f"lab: {error}")

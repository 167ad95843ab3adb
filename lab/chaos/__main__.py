"""`make chaos`. It runs in network, PID and mount namespaces of its own."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from lab.processes import LabError, exit_on_termination, wait_until

if TYPE_CHECKING:
    from lab.chaos.faults import Fault

# Poison costs four leases of two minutes.
SETTLE_SECONDS = 900


def main(
    mode: Annotated[Literal["fleet", "embedded"], typer.Argument()],
    short: Annotated[bool, typer.Option(help="Fewer faults.")] = False,
    hurry: Annotated[bool, typer.Option(help="Skip the waits for leases and retries.")] = True,
    only: Annotated[list[str] | None, typer.Option(help="A fault's name.")] = None,
    keep_logs: Annotated[bool, typer.Option(help="Even if all is well.")] = False,
) -> None:
    if os.getpid() != 1:
        _enter_namespaces()
    from lab.chaos import faults

    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    exit_on_termination()
    fleet = mode == "fleet"
    if short:
        chosen = faults.SHORT_FLEET if fleet else faults.SHORT_EMBEDDED
    else:
        chosen = faults.FLEET if fleet else faults.EMBEDDED
    if unknown := set(only or ()) - {fault.__name__ for fault in chosen}:
        raise typer.BadParameter(f"there is no fault called {min(unknown)}")
    folder = Path(tempfile.mkdtemp(prefix="tunediff-chaos-"))
    try:
        broken = _run(folder, [f for f in chosen if not only or f.__name__ in only], fleet, hurry)
    except LabError as error:
        broken = [str(error)]
    if broken:
        sys.exit("\n".join([*broken, f"The logs are in {folder}."]))
    if keep_logs:
        print(f"The logs are in {folder}.")
    else:
        shutil.rmtree(folder)


def _run(folder: Path, chosen: Sequence["Fault"], fleet: bool, hurry: bool) -> list[str]:
    from lab.chaos import ledger
    from lab.chaos.scene import staged
    from lab.chaos.shutdown import stop_gracefully

    with staged(folder, fleet=fleet, hurry=hurry) as scene:
        with scene.uploading():
            for fault in chosen:
                scene.await_recovery()
                print(f"Fault: {fault.__name__}", flush=True)
                fault(scene)
        wait_until(lambda: ledger.is_settled(scene.deployment), "the jobs", SETTLE_SECONDS)
        scene.await_recovery()
        totals, broken = ledger.audit(scene.deployment, scene.traffic, scene.tracker)
        starts = ", ".join(f"{name} {count}" for name, count in scene.deployment.starts.items())
        print(f"{totals}\nStarts: {starts}\nStopping with SIGTERM", flush=True)
        return broken + stop_gracefully(scene)


def _enter_namespaces() -> None:
    """Everything that starts in there ends with this process, and can reach nothing outside."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    unshare = ["unshare", *as_root, "--net", "--pid", "--mount", "--mount-proc", "--kill-child"]
    env = {name: value for name, value in os.environ.items() if not name.startswith("TUNEDIFF_")}
    os.execvpe("unshare", [*unshare, sys.executable, "-m", "lab.chaos", *sys.argv[1:]], env)


if __name__ == "__main__":
    typer.run(main)

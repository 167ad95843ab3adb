"""`python -m lab.tune`, as root. Progress goes to stderr, and the last line is JSON."""

import contextlib
import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated

import typer

from lab.processes import LabError, exit_on_termination
from lab.stack import Running, started
from lab.tune import contenders
from lab.tune.experiments import Bench, Json, say
from lab.tune.managed_host import managed
from lab.tune.race import Result, race
from lab.tune.server import fleet_server

LEAST_OF_REFERENCE = 0.9
MOST_MINUTES = 15


def main(
    other: Annotated[bool, typer.Option(help="Other ports, limits and client counts.")] = False,
    actuator: Annotated[bool, typer.Option(help="The application exposes its metrics.")] = True,
    repeats: Annotated[int, typer.Option(min=3, max=20, help="Of each measurement.")] = 4,
    seconds: Annotated[int, typer.Option(min=3, max=60, help="Of each run.")] = 5,
    laps: Annotated[int, typer.Option(min=1, max=20, help="wrk runs of each host.")] = 5,
    keep: Annotated[Path | None, typer.Option(help="Leave logs and data in this folder.")] = None,
) -> None:
    """Tune the combined host from stock, and race the result. Exits 1 if a target is missed."""
    exit_on_termination()
    began = time.monotonic()
    with contextlib.ExitStack() as resources:
        folder = keep or Path(resources.enter_context(tempfile.TemporaryDirectory()))
        say(f"Starting the server and a stock host, with Actuator {'on' if actuator else 'off'}.")
        admin = resources.enter_context(fleet_server(folder / "server"))
        stack = contenders.stock(other=other, actuator=actuator)
        host = resources.enter_context(managed(stack, folder / "tunediff", admin, "shop-1"))
        bench = Bench(admin, host, repeats, seconds, warm_up=8)
        result = _experiments(bench) | {"actuator": actuator}
        say("Starting the other three hosts, and running wrk against each in turn.")
        hosts = _rivals(resources, folder, other) | {"tunediff": host.running}
        result = _figures(race(hosts, laps, seconds)) | result
    result["minutes"] = round((time.monotonic() - began) / 60, 1)
    missed = _missed(result)
    for target in missed:
        say(f"MISSED: {target}")
    print(json.dumps(result))
    raise typer.Exit(1 if missed else 0)


def _experiments(bench: Bench) -> Json:
    say("A harmful change, put to the test:")
    stock = bench.host.settings()
    [harmful] = bench.experiment(change_id=bench.harmful_change(), max_rounds=1)["rounds"]
    is_stock_again = bench.host.settings() == stock
    say("The experiment:")
    bench.allow_preapproval()
    tuning = bench.experiment()
    for trial in tuning["rounds"]:
        edits = ", ".join(f"{e['setting']} {e['old']} → {e['new']}" for e in trial["edits"])
        say(f"  {trial['number']}. {trial['outcome']}: {edits}")
    for limit in tuning["left"]:
        say(f"  Left: {limit['title']}. {limit['reason']}")
    say("A second experiment, on the tuned host:")
    tuned = bench.host.settings()
    second = bench.experiment()
    return {
        "settings_changed": tuning["settings_changed"],
        "rounds": len(tuning["rounds"]),
        "ending": tuning["ending"],
        "experiment_minutes": tuning["minutes_used"],
        "harmful_verdict": harmful["comparison"] and harmful["comparison"]["verdict"],
        "harmful_rolled_back": harmful["outcome"] == "harmful" and is_stock_again,
        "second_rounds": len(second["rounds"]),
        "second_changed_nothing": bench.host.settings() == tuned,
    }


def _rivals(resources: contextlib.ExitStack, folder: Path, other: bool) -> dict[str, Running]:
    stacks = {
        "stock": contenders.stock(other=other),
        "article": contenders.article(other=other),
        "reference": contenders.reference(other=other),
    }
    return {
        name: resources.enter_context(started(stack, folder / name, name))
        for name, stack in stacks.items()
    }


def _figures(results: dict[str, Result]) -> Json:
    for name, result in results.items():
        runs = ", ".join(f"{run.ok_rps:,.0f}" for run in result.runs)
        tail = f"p99 {result.p99_ms:,} ms; {result.errors:,} errors"
        say(f"  {name:<10} {result.rps:>6,}/s ({runs}); {tail}")
    rates = {f"{name}_rps": result.rps for name, result in results.items()}
    return rates | {"tunediff_errors": results["tunediff"].errors}


def _missed(result: Json) -> list[str]:
    targets = {
        f"{LEAST_OF_REFERENCE}× the reference": result["tunediff_rps"]
        >= LEAST_OF_REFERENCE * result["reference_rps"],
        "no errors": result["tunediff_errors"] == 0,
        f"under {MOST_MINUTES} minutes": result["minutes"] < MOST_MINUTES,
        "the harmful change regresses": result["harmful_verdict"] == "regressed",
        "the harmful change is rolled back": result["harmful_rolled_back"],
        "a second experiment changes nothing": result["second_changed_nothing"],
    }
    return [target for target, is_met in targets.items() if not is_met]


if __name__ == "__main__":
    try:
        typer.run(main)
    except LabError as error:
        sys.exit(f"lab: {error}")

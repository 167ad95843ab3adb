"""`tunediff worker`."""

import os
from typing import Annotated

import typer

from tunediff.cli._server import load_settings, open_runtime, require_redis

app = typer.Typer()


@app.command()
def worker(
    concurrency: Annotated[
        int | None, typer.Option(min=1, help="Jobs at once. [default: one for each CPU, up to 8]")
    ] = None,
) -> None:
    """Run a Celery worker on TUNEDIFF_REDIS_URL."""
    from tunediff.server.platform.heap import settle_heap

    settings = load_settings()
    require_redis(settings, "worker")
    with open_runtime(settings, migrate=False, service=True) as runtime:
        # Forked children must not share this process's connections.
        runtime.engine.dispose()
        process = runtime.broker.celery.Worker(
            concurrency=concurrency or min(os.cpu_count() or 1, 8),
            quiet=True,
            redirect_stdouts=False,
            without_heartbeat=True,
            without_mingle=True,
            without_gossip=True,
        )
        typer.echo("The TuneDiff worker is running.", err=True)
        settle_heap()
        process.start()
    raise typer.Exit(process.exitcode or 0)

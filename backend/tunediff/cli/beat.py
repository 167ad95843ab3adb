"""`tunediff beat`."""

import typer

from tunediff.cli._server import load_settings, open_runtime, require_redis

app = typer.Typer()


@app.command()
def beat() -> None:
    """Schedule periodic work, such as re-sending lost jobs. Run exactly one."""
    settings = load_settings()
    require_redis(settings, "beat")
    with open_runtime(settings, migrate=False, service=True) as runtime:
        typer.echo("The TuneDiff scheduler is running.", err=True)
        runtime.broker.celery.Beat(quiet=True, redirect_stdouts=False).run()

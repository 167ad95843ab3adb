"""`tunediff migrate`."""

import typer

from tunediff.cli._server import DataDir, load_settings, open_runtime

app = typer.Typer()


@app.command()
def migrate(data_dir: DataDir = None) -> None:
    """Create or upgrade the database's tables."""
    with open_runtime(load_settings(data_dir), migrate=True):
        typer.echo("The database is up to date.", err=True)

"""`tunediff openapi`."""

import json

import typer

app = typer.Typer()


@app.command()
def openapi() -> None:
    """Print the OpenAPI document of the HTTP API."""
    from tunediff.server.app import Api

    typer.echo(json.dumps(Api().openapi(), indent=2))

"""`tunediff token`: make tokens without signing in."""

from datetime import timedelta
from typing import Annotated, Literal

import typer

from tunediff.cli._server import DataDir, load_settings, open_runtime

app = typer.Typer(no_args_is_help=True)


@app.callback()
def _group() -> None:
    """Make enrolment and API tokens."""


@app.command()
def create(
    kind: Annotated[Literal["enroll", "api"], typer.Option(help="For agents, or for scripts.")],
    data_dir: DataDir = None,
    name: Annotated[str, typer.Option(help="How the dashboard lists it.")] = "command line",
    role: Annotated[
        Literal["viewer", "engineer", "approver", "admin"], typer.Option(help="For an API token.")
    ] = "engineer",
    expires_in_days: Annotated[
        int | None, typer.Option(min=1, max=3650, help="[default: never]")
    ] = None,
) -> None:
    """Print a new token. It works before any user exists, and while the server runs."""
    from tunediff.server.accounts import service, tokens
    from tunediff.server.accounts.models import Role, TokenKind

    settings = load_settings(data_dir)
    with open_runtime(settings, migrate=settings.embedded) as runtime, runtime.sessions() as db:
        _, secret = tokens.issue(
            db,
            service.first_organisation(db),
            TokenKind(kind),
            name,
            role=Role(role) if kind == "api" else None,
            lifetime=timedelta(days=expires_in_days) if expires_in_days else None,
        )
        db.commit()
    typer.echo(secret)

"""`tunediff backup`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Annotated

import typer

from tunediff.cli._server import DataDir, load_settings, open_database
from tunediff.engine.model.base import InputError

app = typer.Typer()


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="Where to write it, or - for standard output.")],
    data_dir: DataDir = None,
    without_key: Annotated[
        bool, typer.Option("--without-key", help="Leave out the key to integration credentials.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Write over an existing file.")
    ] = False,
) -> None:
    """Write the whole server to one file. The server can keep running."""
    from tunediff.server.backups.service import back_up

    settings = load_settings(data_dir)
    with open_database(settings) as engine:
        try:
            with _standard_output() if str(file) == "-" else _new_file(file, replace) as output:
                summary = back_up(engine, settings, output, with_key=not without_key)
        except OSError as error:
            raise InputError(f"cannot write {file}: {error.strerror}") from None
    key = " and the key to integration credentials" if summary.header.secret_key else ""
    typer.echo(f"Backed up {summary.rows:,} rows{key}. Keep the file private.", err=True)


@contextmanager
def _standard_output() -> Iterator[IO[bytes]]:
    if sys.stdout.isatty():
        raise InputError("a backup is not text: name a file, or redirect standard output")
    yield sys.stdout.buffer
    sys.stdout.buffer.flush()


@contextmanager
def _new_file(path: Path, replace: bool) -> Iterator[IO[bytes]]:
    """Only its owner can read it, and it gets its name only once it is whole and on disk."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file: name one, or use - for standard output")
    if path.exists() and not replace:
        raise InputError(f"{path} exists: choose another name, or pass --replace")
    with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as partial:
        try:
            yield partial
            partial.flush()
            os.fsync(partial.fileno())
            Path(partial.name).replace(path)
        finally:
            Path(partial.name).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)

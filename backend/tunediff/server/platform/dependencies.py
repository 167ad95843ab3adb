"""What routes ask for: a transaction, the settings, the server's own address."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Annotated, Concatenate, ParamSpec, TypeVar

from anyio import CancelScope, to_thread
from fastapi import Depends, Request
from sqlalchemy import Connection
from sqlalchemy.orm import Session

P = ParamSpec("P")
T = TypeVar("T")


@asynccontextmanager
async def transaction(request: Request) -> AsyncIterator[Session]:
    # Waiting for a connection here, not in a thread, leaves threads for those who hold one.
    async with request.app.state.connections:
        db: Session = request.app.state.runtime.sessions()
        try:
            yield db
            await to_thread.run_sync(_commit_and_close, db)
        except BaseException:
            with CancelScope(shield=True):
                await to_thread.run_sync(db.close)
            raise


def _commit_and_close(db: Session) -> None:
    db.commit()
    db.close()


async def in_transaction(
    request: Request, work: Callable[Concatenate[Session, P], T], *args: P.args, **kwargs: P.kwargs
) -> T:
    """A short transaction of its own, in one visit to a thread."""

    def run() -> T:
        with request.app.state.runtime.sessions.begin() as db:
            return work(db, *args, **kwargs)

    async with request.app.state.connections:
        return await to_thread.run_sync(run)


async def in_autocommit(
    request: Request,
    work: Callable[Concatenate[Connection, P], T],
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    """For single statements that are run so often that a session's cost matters."""

    def run() -> T:
        with request.app.state.runtime.engine.connect() as connection:
            return work(connection.execution_options(isolation_level="AUTOCOMMIT"), *args, **kwargs)

    async with request.app.state.connections:
        return await to_thread.run_sync(run)


async def _db(request: Request) -> AsyncIterator[Session]:
    # The audit log writes a request's entry through this, so that both commit or neither does.
    observer = getattr(request.state, "transaction_observer", None)
    async with transaction(request) as db:
        if observer:
            observer.begin(db)
        yield db
        if observer:
            await to_thread.run_sync(observer.before_commit, db)


def client_address(request: Request) -> str | None:
    return request.client.host if request.client else None


def public_url(request: Request) -> str:
    configured: str | None = request.app.state.runtime.settings.public_url
    return configured or str(request.base_url).rstrip("/")


async def _public_url(request: Request) -> str:
    return public_url(request)


# With this scope the commit comes before the response, so success is never reported early.
Db = Annotated[Session, Depends(_db, scope="function")]
PublicUrl = Annotated[str, Depends(_public_url)]

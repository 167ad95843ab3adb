"""What routes ask for: a transaction, the settings, the server's own address."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from anyio import CancelScope, to_thread
from fastapi import Depends, Request
from sqlalchemy.orm import Session


@asynccontextmanager
async def transaction(request: Request) -> AsyncIterator[Session]:
    # Waiting for a connection here, not in a thread, leaves threads for those who hold one.
    async with request.app.state.connections:
        db: Session = request.app.state.runtime.sessions()
        try:
            yield db
            await to_thread.run_sync(db.commit)
        finally:
            with CancelScope(shield=True):
                await to_thread.run_sync(db.close)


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

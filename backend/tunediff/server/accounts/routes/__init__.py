from fastapi import APIRouter

from tunediff.server.accounts.routes import members, sessions, tokens

router = APIRouter(tags=["accounts"])
for module in (sessions, members, tokens):
    router.include_router(module.router)

from fastapi import APIRouter

from tunediff.server.accounts.routes import account, members, organisations, sessions, sso, tokens

router = APIRouter(tags=["accounts"])
for module in (sessions, sso, account, organisations, members, tokens):
    router.include_router(module.router)

from fastapi import APIRouter

from tunediff.server.changes.routes import changes, exports, policy, preapproval, threads

router = APIRouter()
for module in (changes, exports, threads, policy, preapproval):
    router.include_router(module.router)

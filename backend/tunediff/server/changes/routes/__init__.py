from fastapi import APIRouter

from tunediff.server.changes.routes import changes, exports, policy, threads

router = APIRouter()
for module in (changes, exports, threads, policy):
    router.include_router(module.router)

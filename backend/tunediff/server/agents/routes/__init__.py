from fastapi import APIRouter

from tunediff.server.agents.routes import install, manage, protocol

router = APIRouter(tags=["agents"])
for part in (install, manage, protocol):
    router.include_router(part.router)

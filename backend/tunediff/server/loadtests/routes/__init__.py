from fastapi import APIRouter

from tunediff.server.loadtests.routes import comparisons, runs, targets

router = APIRouter(tags=["load tests"])
for module in (comparisons, runs, targets):
    router.include_router(module.router)

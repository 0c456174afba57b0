"""The ASGI application: routes, error handling and background work around one service."""

from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, nullcontext
from importlib.metadata import version

from fastapi import FastAPI

from shortlist import api, web
from shortlist.api import problems
from shortlist.api.body_limit import BodyLimit
from shortlist.jobs.service import Service
from shortlist.jobs.sweeper import sweeping
from shortlist.schemas.base import Problem


def create_app(service: Service, *, sweep: bool = True) -> FastAPI:
    """With `sweep` off, background work waits for another process or a call to `sweep`."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        threads = ThreadPoolExecutor(service.database.writers, thread_name_prefix="work")
        with threads as app.state.worker_threads, sweeping(service) if sweep else nullcontext():
            yield

    # No /docs page: it would load scripts from a CDN. /openapi.json feeds any viewer.
    app = FastAPI(
        title="Shortlist",
        summary="Find the best k of n items by asking a crowd.",
        version=version("shortlist"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
    )
    app.state.service = service
    app.add_middleware(BodyLimit, max_bytes=service.config.max_body_bytes)
    problems.install(app)
    app.include_router(api.router)
    web.install(app)

    @app.get("/healthz", tags=["Operations"], responses={"default": {"model": Problem}})
    async def check_health() -> dict[str, str]:
        return {"status": "ok"}

    return app

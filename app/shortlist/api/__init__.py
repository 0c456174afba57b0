"""The JSON routes under /v1. Each is a few lines over an operation in `shortlist.jobs`."""

from fastapi import APIRouter

from shortlist.api import (
    batches,
    items,
    jobs,
    keys,
    media,
    oversight,
    planning,
    progress,
    results,
    webhooks,
    work,
)
from shortlist.api.problems import PROBLEM_RESPONSES

router = APIRouter(prefix="/v1", responses=PROBLEM_RESPONSES)
for _routes in (
    work,
    media,
    jobs,
    results,
    items,
    progress,
    oversight,
    planning,
    keys,
    batches,
    webhooks,
):
    router.include_router(_routes.router)

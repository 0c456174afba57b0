"""The JSON routes under /v1. Each is a few lines over an operation in `shortlist.jobs`."""

from fastapi import APIRouter

from shortlist.api import jobs, keys, planning, progress, work
from shortlist.api.problems import PROBLEM_RESPONSES

router = APIRouter(prefix="/v1", responses=PROBLEM_RESPONSES)
for _routes in (work, jobs, progress, planning, keys):
    router.include_router(_routes.router)

"""The form for a new job. Its script does the rest through the API."""

from fastapi import APIRouter, Request, Response

from shortlist.api.dependencies import TheService
from shortlist.jobs.recruiting import rules_of
from shortlist.jobs.timing import DEFAULT_CAP_PER_ITEM
from shortlist.ranking.pricing import Pricing
from shortlist.ranking.settings import (
    DEFAULT_TASKS_PER_ITEM,
    FINALISTS_PER_PLACE,
    MAX_ROUNDS,
    ModelRounds,
)
from shortlist.schemas.jobs import MAX_ITEMS
from shortlist.schemas.rules import CrowdSettings, Recruiting, WorkRules
from shortlist.web.rendering import render
from shortlist.web.sessions import SignedIn

router = APIRouter()


@router.get("/jobs/new")
def show_form(request: Request, service: TheService, requester: SignedIn) -> Response:
    config = service.config
    return render(
        request,
        "create/page.html",
        requester=requester,
        pricing=Pricing(),
        rules=WorkRules(),
        prolific=rules_of(CrowdSettings(recruiting=Recruiting(preset="prolific"))),
        models=ModelRounds(),
        finalists_per_place=FINALISTS_PER_PLACE,
        tasks_per_item=DEFAULT_TASKS_PER_ITEM,
        timed_tasks_per_item=DEFAULT_CAP_PER_ITEM,
        max_rounds=MAX_ROUNDS,
        max_items=MAX_ITEMS,
        max_file_bytes=config.max_body_bytes,
        max_upload_bytes=min(config.max_upload_bytes, config.max_body_bytes),
    )

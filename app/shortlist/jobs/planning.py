"""Pricing a job before it exists. Needs no database."""

from shortlist.errors import LimitError
from shortlist.ranking import engine
from shortlist.ranking.plan import Plan
from shortlist.ranking.settings import Settings
from shortlist.schemas import jobs as schemas


def price(request: schemas.PlanRequest, max_tasks: int) -> schemas.Plan:
    """A plan of any size. One past the task limit says so, and what would fit."""
    plan = resolve(request.n_items, request)
    shown = show_plan(plan)
    try:
        engine.check_task_limit(plan, max_tasks)
    except LimitError as refusal:
        shown.warnings.append(refusal.detail)
    return shown


def resolve(n_items: int, request: Settings) -> Plan:
    settings = Settings(
        **request.model_dump(include=set(Settings.model_fields), exclude_unset=True)
    )
    return engine.make_plan(n_items, settings)


def show_plan(plan: Plan) -> schemas.Plan:
    return schemas.Plan.model_validate(plan, from_attributes=True)

"""Pricing a job before it exists. Needs no database."""

from typing import Any

from shortlist.errors import InvalidInputError, LimitError
from shortlist.ranking import engine
from shortlist.ranking.plan import Plan
from shortlist.ranking.pricing import Pricing
from shortlist.ranking.quote import Quote, quote, recall_curve, resolve_budget
from shortlist.ranking.settings import Settings
from shortlist.schemas import jobs as schemas
from shortlist.store.revisions import RevisionRow


def price(request: schemas.PlanRequest, max_tasks: int) -> schemas.Plan:
    """A plan of any size. One past the task limit says so, and what would fit."""
    plan = resolve(request.n_items, request)
    shown = _show(plan, quote(plan, request.pricing))
    try:
        engine.check_task_limit(plan, max_tasks)
    except LimitError as refusal:
        shown.warnings.append(refusal.detail)
    return shown


def curve(request: schemas.CurveRequest) -> schemas.Curve:
    points = recall_curve(request.n_items, _settings(request), request.budgets)
    return schemas.Curve(
        points=[
            schemas.PricedPoint(
                **dict(point),
                hours=request.pricing.hours(point.tasks),
                cost=round(request.pricing.cost(point.tasks), 2),
            )
            for point in points
        ]
    )


def resolve(n_items: int, request: schemas.RequestedSettings) -> Plan:
    try:
        settings = resolve_budget(n_items, _settings(request), request.pricing)
    except InvalidInputError as error:
        if error.field in Pricing.model_fields:
            error.field = f"pricing/{error.field}"
        raise
    return engine.make_plan(n_items, settings)


def revision_of(plan: Plan, pricing: Pricing, reason: str) -> RevisionRow:
    """A plan with its quote, in the form in which a job keeps them."""
    quoted: dict[str, Any] = quote(plan, pricing).model_dump(mode="json")
    return RevisionRow(reason, plan.model_dump(mode="json"), quoted)


def show_revision(row: RevisionRow) -> schemas.Plan:
    return _show(Plan.model_validate(row.plan), Quote.model_validate(row.quote))


def _settings(request: schemas.RequestedSettings) -> Settings:
    return Settings(**request.model_dump(include=set(Settings.model_fields), exclude_unset=True))


def _show(plan: Plan, quoted: Quote) -> schemas.Plan:
    return schemas.Plan(
        strategy=plan.strategy,
        tasks=plan.tasks,
        rounds=plan.rounds,
        guarantee=plan.guarantee,
        quote=quoted,
        warnings=[*plan.warnings, *quoted.warnings],
    )

"""A large job is stored a piece at a time, and appears whole or not at all."""

import pytest
from sqlalchemy import func, select

from shortlist.errors import UnavailableError
from shortlist.jobs import creation, stocking
from shortlist.store.tables.jobs import items
from tests.service.actors import numbered_items, ok, refused


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(stocking, "CONTENTS_AT_ONCE", 6)
    monkeypatch.setattr(stocking, "VOTES_AT_ONCE", 4)


@pytest.fixture
def stored_items(service):
    def count():
        with service.database.read() as connection:
            return connection.scalar(select(func.count()).select_from(items))

    return count


def test_every_piece_lands_in_its_place(requester, finish):
    systems = [
        item | {"outputs": dict.fromkeys("ab", item["text"]), "text": "unseen"}
        for item in numbered_items(11)
    ]
    job = requester.create(
        items=systems,
        inputs=[{"id": name, "text": name} for name in "ab"],
        earlier=[{"left": f"id-{n}", "right": f"id-{n + 1}", "winner": "left"} for n in range(10)],
        strategy="contenders",
        budget=300,
    )

    assert [item["id"] for item in job.get("/items")["data"]] == [f"id-{n}" for n in range(11)]
    assert finish(job)["top"] == ["id-0", "id-1"]
    assert "10 " in job.get("/report")["methods"]


def test_a_fault_in_a_late_piece_is_named_and_leaves_nothing(requester, sweep, stored_items):
    sweep()
    before = stored_items()
    body = requester.body(items=[*numbered_items(14), {"id": "last", "upload": "missing"}])

    [error] = refused(requester.call("POST", "/jobs", json=body), 422)["errors"]
    sweep()

    assert error["pointer"] == "#/items/14/upload"
    assert stored_items() == before


def test_what_a_crash_leaves_is_never_seen_and_is_purged_later(
    requester, service, sweep, clock, stored_items, monkeypatch
):
    def crash():
        raise UnavailableError("The process died between two pieces.")

    sweep()
    before, body, key = stored_items(), requester.body(14), {"Idempotency-Key": "once"}
    with monkeypatch.context() as patch:
        patch.setattr(service.database, "give_way", crash)
        refused(requester.call("POST", "/jobs", key, json=body), 503)
    sweep()
    assert (ok(requester.call("GET", "/jobs"))["data"], stored_items()) == ([], before + 6)

    ok(requester.call("POST", "/jobs", key, json=body), 201)
    clock.advance(creation.UNSEEN_SECONDS)
    sweep()
    assert stored_items() == before + 14

import json
from collections import defaultdict

import pytest

from shortlist.application import create_app
from tests.service.actors import Caller, numbered_items, ok, refused

PUBLIC = [
    "/v1/shared/{code}",
    "/v1/shared/{code}/ranking",
    "/v1/media/{address}",
    "/healthz",
    "/v1/workers",
]
TWINS = [*numbered_items(3), {"id": "id-1", "text": "again"}]


@pytest.mark.parametrize(
    ("fields", "culprit"),
    [
        ({"k": 6}, "k"),
        ({"k": 0}, "k"),
        ({"k": True}, "k"),
        ({"items": TWINS}, "items/3/id"),
        ({"items": numbered_items(1)}, "items"),
        ({"items": [*numbered_items(3), {"id": "x", "text": "a\x00"}]}, "items/3/text"),
        ({"items": [*numbered_items(3), {"id": "\ud800", "text": "a"}]}, "items/3/id"),
        ({"items": [*numbered_items(3), {"id": " ", "text": "a"}]}, "items/3/id"),
        ({"title": "a\x00b"}, "title"),
        ({"gap": float("nan")}, "gap"),
        ({"gap": 0.7}, "gap"),
        ({"confidence": float("inf")}, "confidence"),
        ({"lease_seconds": float("nan")}, "lease_seconds"),
        ({"lease_seconds": 0}, "lease_seconds"),
        ({"gap": 0.1, "budget": 100}, "budget"),
        ({"calibration": "paper"}, "calibration"),
        ({"kind": "rate"}, "scale"),
        ({"kind": "rate", "sigma": 1}, "sigma"),
        ({"rounds": 21}, "rounds"),
        ({"seed": -1}, "seed"),
        ({"seed": 2**63}, "seed"),
        ({"budget": 5_000_001}, "budget"),
        ({"gap": 0.0001}, "gap"),
        ({"colour": "red"}, "colour"),
    ],
)
def test_a_bad_job_is_refused_by_field_and_not_stored(requester, fields, culprit):
    body = json.dumps(requester.body(**fields))
    response = requester.call("POST", "/jobs", {"Content-Type": "application/json"}, content=body)

    assert refused(response, 422)["errors"][0]["pointer"] == f"#/{culprit}"
    assert ok(requester.call("GET", "/jobs"))["data"] == []


@pytest.mark.parametrize(
    "content", [b"{", b"\xff\xfe\xff", b"[" * 100_000, b"[]", b"", b'{"\\ud800": 1}', b"9" * 5000]
)
def test_a_body_that_is_no_job_is_a_problem(requester, content):
    response = requester.call(
        "POST", "/jobs", {"Content-Type": "application/json"}, content=content
    )

    assert response.status_code in (400, 422)
    refused(response, response.status_code)


def test_a_plan_past_the_task_limit_is_priced_and_says_what_would_fit(requester):
    plan = ok(requester.call("POST", "/plans", json={"n_items": 65_536, "k": 1, "gap": 0.1}))

    assert plan["tasks"] > 5_000_000
    assert any("5,000,000" in warning for warning in plan["warnings"])


def test_an_oversized_body_is_refused_with_the_limit(requester, service):
    limit = service.config.max_body_bytes
    chunks = (b" " * 2**20 for _ in range(limit // 2**20 + 1))

    assert f"{limit:,}" in refused(requester.call("POST", "/jobs", content=chunks), 413)["detail"]


@pytest.mark.parametrize("path", ["/jobs/%00", "/jobs?after=x", "/jobs?limit=0", "/keys?after=²"])
def test_bad_parameters_are_problems(requester, path):
    refused(requester.call("GET", path), 422)


def test_no_route_serves_a_caller_who_has_no_right_to_it(requester, new_requester, service, http):
    job = requester.create()
    worker, stranger = job.join(), new_requester()
    bodies = {"close-round": {"round": 1}, "extend": {"budget": 9}, "answers": {"answers": []}}
    walked = 0
    for template, operations in create_app(service).openapi()["paths"].items():
        path = template.removeprefix("/v1").format_map(defaultdict(lambda: "1", job_id=job.id))
        body = bodies.get(path.rsplit("/")[-1])
        for method, operation in operations.items():
            if "security" not in operation:
                assert template in PUBLIC
                continue
            for_workers = "Worker token" in operation["security"][0]
            refused(http.request(method, f"/v1{path}", json=body), 401)
            for caller in (Caller(http, "guess"), requester if for_workers else worker):
                refused(caller.call(method, path, json=body), 401)
            if "{job_id}" in template:
                refused(stranger.call(method, path, json=body), 404)
            walked += 1

    assert walked > 20
    assert job.get() == job.created
    assert ok(stranger.call("GET", "/jobs"))["data"] == []

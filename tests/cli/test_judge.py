import io
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from shortlist.client import Client, Worker
from shortlist.config import Config
from shortlist.crowds.llm import asking, worker
from shortlist.server import running
from tests.crowds import mock_model
from tests.crowds.mock_model import MockModel, error, serving, shown_in
from tests.service.actors import eventually

ITEMS = [f"item quality={number}" for number in range(8)]
ONE_ROUND = {"strategy": "uniform", "budget": 28}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """The judge is a client like any other, so one kind of database is enough."""
    config = Config(database_url=f"sqlite:///{tmp_path_factory.mktemp('judge')}/db", api_key="key")
    with running(config) as url, Client(url, "key") as opened:
        yield opened


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(asking, "FIRST_PAUSE", 0.001)
    monkeypatch.setattr(worker, "OUTAGE_PAUSE", 0.01)
    with serving(MockModel()) as served:
        yield served


@pytest.fixture
def new_job(client, model):
    """Makes a job, and the command that judges it."""

    def make(items=ITEMS, **settings):
        job = client.create_job(items, title="Test", question="Which?", k=2, seed=1, **settings)
        places = ["--url", client.connection.url, "--endpoint", model.url]
        return job, ["judge", job.join_code, *places, "--model", "mock"]

    return make


def open_tasks(client, job):
    """How many tasks a newcomer is given at once."""
    with Worker.join(client.connection, job.join_code) as newcomer:
        newcomer.lease(100)
        leased = newcomer.lease(100).tasks
        newcomer.hand_back()
    return len(leased)


def test_the_judge_runs_a_job_to_its_end(shortlist, client, model, new_job, monkeypatch):
    monkeypatch.setenv("SHORTLIST_JUDGE_API_KEY", "sk-secret")
    model.api_key, model.error_rate = "sk-secret", 0.1
    job, command = new_job(budget=120, instructions="Be strict.", context={"text": "A bakery"})
    printed = shortlist.run(*command, "--both-orders")

    assert set(client.result(job.id).top) == set(ITEMS[6:])
    assert len(model.charged) == 2 * job.plan.tasks
    assert f"gave {job.plan.tasks} votes" in printed.out
    assert "first item won 50%" in printed.out
    assert "changed 0%" in printed.out
    assert "Be strict." in model.charged[0]["messages"][0]["content"]
    assert shown_in(model.charged[0])["Context"][0] == "A bakery"


def test_a_killed_judge_comes_back_as_itself_and_keeps_its_replies(
    shortlist, client, model, new_job
):
    job, command = new_job(strategy="uniform", budget=112)
    model.delay = 0.02
    with subprocess.Popen([sys.executable, "-m", "shortlist", *command]) as process:
        try:
            eventually(lambda: len(model.charged) >= 30)
        finally:
            process.kill()
    assert process.returncode == -signal.SIGKILL
    assert 0 < client.job(job.id).round.answered < job.plan.tasks
    model.delay = 0
    report = shortlist.json(*command)

    answers = list(client.answers(job.id))
    assert (report["state"], len(answers)) == ("done", job.plan.tasks)
    assert len({answer["worker"] for answer in answers}) == 1
    assert len(model.charged) <= report["calls"] <= job.plan.tasks + 4


def test_replies_that_never_reached_the_service_are_not_paid_for_again(
    shortlist, client, model, new_job, monkeypatch
):
    def crash(*_):
        raise OSError("The power is out")

    job, command = new_job(**ONE_ROUND)
    with monkeypatch.context() as patched:
        patched.setattr(Worker, "answer", crash)
        shortlist.error(*command)
    assert model.charged
    assert client.job(job.id).round.answered == 0

    assert shortlist.json(*command)["votes"] == len(model.charged) == job.plan.tasks


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (error(503), "not answering"),
        (error(429, "insufficient_quota"), "no money"),
        (error(400, message="Your credit is too low"), "rejects every request"),
        ((200, {"choices": [{"message": {"content": ""}}]}, {}), "No vote came"),
    ],
)
def test_an_endpoint_that_fails_midway_gets_no_task_voted_on_or_abandoned(
    shortlist, client, model, new_job, fault, words
):
    job, command = new_job(**ONE_ROUND)
    model.script.extend([None] * 5)
    model.outage = fault

    assert words in shortlist.error(*command, "--patience", 0, "--concurrency", 1)
    assert client.job(job.id).round.answered == 5
    assert open_tasks(client, job) == job.plan.tasks - 5
    model.outage = None
    assert shortlist.json(*command)["votes"] == job.plan.tasks - 5


def test_an_outage_is_waited_out(shortlist, client, model, new_job):
    job, command = new_job(**ONE_ROUND)
    model.script.extend([None] * 5 + [error(503)] * 30)

    assert "Waiting" in shortlist.run(*command, "--attempts", 2).err
    assert client.result(job.id).tasks == len(model.charged) == job.plan.tasks


def test_a_model_that_has_never_voted_skips_nothing_even_in_a_tiny_job(
    shortlist, client, model, new_job
):
    job, command = new_job(ITEMS[:3], strategy="uniform", budget=3)
    model.says = "Hello"

    assert "malformed: Hello" in shortlist.error(*command)
    assert open_tasks(client, job) == job.plan.tasks


def test_what_the_model_cannot_judge_is_skipped_even_where_skips_are_off(
    shortlist, client, new_job
):
    job, command = new_job([*ITEMS[:7], "[refuse]"], **ONE_ROUND, skips=False)
    report = shortlist.json(*command)

    answers = list(client.answers(job.id))
    assert report["no_votes"] == {"refused": job.plan.tasks - len(answers)}
    assert "[refuse]" not in {answer[side] for answer in answers for side in ("left", "right")}


def test_uploaded_images_are_rated_and_no_other_address_is_fetched(
    shortlist, client, model, new_job
):
    items = [{"id": "linked", "url": f"{model.url}/linked.png"}]
    for shade in (50, 100, 150, 200):
        Image.new("L", (8, 8), shade).save(file := io.BytesIO(), "png")
        items.append({"id": str(shade), "upload": client.upload(file.getvalue()).id})
    job, command = new_job(items, kind="rate", scale=(0, 10), strategy="uniform", budget=10)

    assert shortlist.json(*command)["no_votes"] == {"cannot be shown": 2}
    assert client.result(job.id).top == ["200", "150"]


def test_the_judge_stops_at_its_cap_and_at_its_quota(shortlist, client, model, new_job):
    job, command = new_job(**ONE_ROUND, quota=12)
    for _ in range(2):
        printed = shortlist.run(*command, "--max-calls", 7, "--json", status=1)
        assert "cap of 7 calls" in printed.err
        assert json.loads(printed.out)["calls"] == client.job(job.id).round.answered == 7
    assert open_tasks(client, job) == 12

    assert shortlist.json(*command)["state"] == "quota"
    assert len(model.charged) == 12


def test_the_endpoint_has_no_default_and_bad_options_are_named(shortlist):
    command = ["judge", "CODE", "--model", "mock"]
    assert "--endpoint" in shortlist.error(*command, status=2)
    assert "--endpoint" in shortlist.error(*command, "--endpoint", "model-host:8080")
    command += ["--endpoint", "http://model.invalid/v1"]
    assert "--extra" in shortlist.error(*command, "--extra", "{")
    assert "price" in shortlist.error(*command, "--max-cost", 5)
    assert "sk-secret" not in shortlist.error(*command, "--key-env", "sk-secret")
    assert list(Path().iterdir()) == []


def test_the_mock_model_runs_on_its_own():
    from shortlist import LLMJudge

    command = [sys.executable, mock_model.__file__, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            judge = LLMJudge(process.stdout.readline().split()[-1], "mock", "Which?")
            assert judge(ITEMS[:1], ITEMS[1:2]) == ["right"]
        finally:
            process.kill()

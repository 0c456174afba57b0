"""Any sequence of operations keeps the rules, and leaves a job that can still finish."""

from contextlib import suppress

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from benchmarks.faults.checks import violations
from benchmarks.faults.record import Receipt, Record, Sent
from shortlist.config import Config
from shortlist.errors import ConflictError, NotFoundError
from shortlist.jobs import (
    answering,
    control,
    creation,
    extension,
    joining,
    keys,
    leasing,
    sweeper,
    undoing,
    views,
)
from shortlist.jobs.service import open_service
from shortlist.schemas.jobs import ExtendRequest, JobRequest
from shortlist.schemas.work import Answer, JoinRequest, LeaseRequest
from tests.service.actors import numbered_items
from tests.service.conftest import Clock

WORKERS = st.integers(0, 2)
CHOICES = st.sampled_from(["left", "right", "tie", "skip"])
PLACES = st.integers(0, 50)


class Job(RuleBasedStateMachine):
    def __init__(self, service):
        super().__init__()
        self.service, self.record, self.leased = service, Record(), []
        self.requester = keys.first_requester(service)

    @initialize(
        strategy=st.sampled_from(["aggressive", "contenders", "uniform"]),
        repeats=st.booleans(),
        spares=st.sampled_from([0.0, 0.5]),
    )
    def create(self, **chosen):
        request = JobRequest(
            title="Any",
            question="Which?",
            items=numbered_items(5),
            k=2,
            budget=15,
            seed=1,
            **chosen,
        )
        self.job = creation.create_job(self.service, self.requester, request)
        self.record.jobs.add(self.job.id)
        self.workers = [self.join() for _ in range(3)]

    def join(self):
        return joining.join(self.service, JoinRequest(join_code=self.job.join_code))

    def view(self):
        return views.get_job(self.service, self.requester, self.job.id)

    @rule(who=WORKERS, count=st.integers(1, 8))
    def lease(self, who, count):
        self.take(who, count)

    def take(self, who, count):
        worker = self.workers[who]
        tasks = leasing.lease(self.service, worker.token, LeaseRequest(count=count)).tasks
        self.record.saw([task.model_dump() for task in tasks])
        new = [(worker, Sent(task.id, worker.id, task.attempt)) for task in tasks]
        self.leased = new + self.leased
        return new

    @rule(who=WORKERS, count=st.integers(1, 8), choice=CHOICES)
    def work(self, who, count, choice):
        for worker, sent in self.take(who, count):
            assert self.send(worker, sent, choice) == "accepted"

    @precondition(lambda self: self.leased)
    @rule(place=PLACES, choice=CHOICES)
    def answer_any_task_ever_leased(self, place, choice):
        self.send(*self.leased[place % len(self.leased)], choice)

    def send(self, worker, sent, choice):
        answer = Answer(task=sent.task, attempt=sent.attempt, choice=choice)
        [receipt] = answering.submit(self.service, worker.token, [answer]).results
        if earlier := self.record.receipts.get(sent):
            again = "late" if earlier.status == "late" else "duplicate"
            assert receipt.status == (again if earlier.choice == choice else "conflict")
        else:
            assert receipt.status in ("accepted", "late")
            self.record.receipts[sent] = Receipt(choice, receipt.status)
        return receipt.status

    @precondition(lambda self: self.leased)
    @rule(place=PLACES)
    def undo(self, place):
        worker, sent = self.leased[place % len(self.leased)]
        with suppress(ConflictError, NotFoundError):
            undoing.undo(self.service, worker.token, sent.task, sent.attempt)
            self.record.undone.add(sent)

    @rule(who=WORKERS)
    def hand_back(self, who):
        leasing.hand_back(self.service, self.workers[who].token)

    @rule(seconds=st.sampled_from([61, 301]))
    def wait(self, seconds):
        self.service.clock.advance(seconds)

    @rule()
    def sweep(self):
        sweeper.sweep(self.service)

    @rule(order=st.sampled_from([control.pause, control.resume, control.resume]))
    def give(self, order):
        with suppress(ConflictError):
            order(self.service, self.requester, self.job.id)

    @rule(number=st.integers(1, 3))
    def close_round(self, number):
        with suppress(ConflictError):
            control.close_round(self.service, self.requester, self.job.id, number)

    @rule()
    def extend(self):
        with suppress(ConflictError):
            extension.extend(self.service, self.requester, self.job.id, ExtendRequest(budget=6))

    @invariant()
    def time_passes(self):
        self.service.clock.advance(0.01)

    def teardown(self):
        if not self.record.jobs:
            return
        self.give(control.resume)
        for _ in range(60):
            self.wait(301)
            self.sweep()
            if self.view().status == "done":
                break
            self.workers[0] = self.join()
            self.work(0, 100, "left")
        with self.service.database.read() as connection:
            breaches = violations(connection, self.record)
        control.delete(self.service, self.requester, self.job.id)
        self.sweep()
        assert breaches == []


def test_any_sequence_of_operations_keeps_the_rules(database_url):
    with open_service(Config(database_url=database_url), Clock()) as service:
        run_state_machine_as_test(
            lambda: Job(service),
            settings=settings(
                max_examples=15,
                stateful_step_count=40,
                derandomize=True,
                database=None,
                deadline=None,
                suppress_health_check=list(HealthCheck),
            ),
        )

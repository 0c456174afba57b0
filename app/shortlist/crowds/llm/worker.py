"""The model as a worker on a service."""

import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import lru_cache

from shortlist.client import Answer, Connection, ServiceError, Worker
from shortlist.crowds.llm.asking import Asker
from shortlist.crowds.llm.errors import JudgeError, NoVoteError, OutageError
from shortlist.crowds.llm.images import data_url
from shortlist.crowds.llm.journal import Journal
from shortlist.crowds.llm.prompts import Brief, Case, Exhibit
from shortlist.crowds.llm.report import JudgeReport, report_on
from shortlist.crowds.llm.settings import JudgeSettings
from shortlist.schemas.items import ShownItem
from shortlist.schemas.work import MAX_LEASE_COUNT, Task

OUTAGE_PAUSE = 15.0
IMAGES_KEPT = 64

OnProgress = Callable[[int], object]
"""Is given the votes so far."""
OnWait = Callable[[str], object]
"""Is given the cause of a wait that may be long."""

_NOT_FOR_MODELS = {
    "other_crowd": "This is the join code for people. Give the job's code for models, which "
    "`shortlist status JOB` shows.",
    "consent": "This job asks its workers for consent, so it is meant for people.",
}
_HOLD_UPS = {
    "paused": "The job is paused.",
    "nothing_new": "This judge has judged or skipped all that is left of the round. Start another "
    "with its own --journal, or close the round.",
}


def come_back_or_join(
    connection: Connection, join_code: str, name: str, journal: Journal
) -> Worker:
    entry = f"{join_code} {name}"
    if token := journal.token(entry):
        return Worker(connection, token)
    worker = Worker.join(connection, join_code, name)
    journal.keep_token(entry, worker.token)
    return worker


class ModelWorker:
    def __init__(self, worker: Worker, settings: JudgeSettings, journal: Journal) -> None:
        self._worker = worker
        self._settings = settings
        self._journal = journal
        self._image = lru_cache(IMAGES_KEPT)(self._fetch_image)
        self._asker = Asker(settings, self._brief(), journal)
        self._votes = 0
        self._no_votes: Counter[str] = Counter()
        self._asking: dict[str, Future[Answer]] = {}
        # A skip may get its task abandoned, so it waits for a sign that the model works.
        self._failed: dict[str, NoVoteError] = {}

    def run(
        self,
        *,
        patience: float = 0,
        on_progress: OnProgress = lambda votes: None,
        on_wait: OnWait = lambda cause: None,
    ) -> str:
        """Work until told `done` or `quota`, and return which. No lease is held afterwards.

        An outage is waited out for `patience` seconds, counted from the first after a vote.
        """
        deadline, votes_before = 0.0, None
        while True:
            try:
                return self._work_and_leave(on_progress, on_wait)
            except OutageError as outage:
                if self._votes != votes_before:
                    deadline, votes_before = time.monotonic() + patience, self._votes
                left = deadline - time.monotonic()
                if left <= outage.retry_after:
                    raise
                on_wait(outage.detail)
                time.sleep(max(outage.retry_after, min(OUTAGE_PAUSE, left / 2)))

    def report(self) -> JudgeReport:
        return report_on(self._journal, self._settings, self._votes, self._no_votes)

    def _work_and_leave(self, on_progress: OnProgress, on_wait: OnWait) -> str:
        try:
            with self._asker.threads() as pool:
                return self._work(pool, on_progress, on_wait)
        finally:
            # If the service is away, the journal has the replies and the leases expire.
            with suppress(ServiceError):
                ended = [asked for asked in self._asking.values() if not asked.cancelled()]
                self._vote([asked.result() for asked in ended if not asked.exception()])
                self._worker.hand_back()
            self._asking.clear()
            self._failed.clear()

    def _work(self, pool: ThreadPoolExecutor, on_progress: OnProgress, on_wait: OnWait) -> str:
        concurrency, told = self._settings.concurrency, None
        while True:
            if len(self._asking) <= concurrency:
                # The leases that we hold come back first, and count towards the number asked for.
                count = min(2 * concurrency + len(self._failed), MAX_LEASE_COUNT)
                leases = self._worker.lease(count)
                if leases.state in ("done", "quota"):
                    return leases.state
                if leases.reason in _NOT_FOR_MODELS:
                    raise JudgeError(_NOT_FOR_MODELS[leases.reason])
                for task in leases.tasks:
                    if task.id not in self._asking and task.id not in self._failed:
                        self._asking[task.id] = pool.submit(self._answer, task)
            if self._asking:
                self._collect()
                on_progress(self._votes)
            elif self._failed:
                self._skip_the_last()
            else:
                if leases.reason != told and leases.reason in _HOLD_UPS:
                    on_wait(_HOLD_UPS[leases.reason])
                told = leases.reason
                time.sleep(leases.retry_after)

    def _collect(self) -> None:
        done = wait(self._asking.values(), return_when=FIRST_COMPLETED).done
        ended = {task: asked for task, asked in self._asking.items() if asked in done}
        votes = []
        for task, asked in ended.items():
            try:
                votes.append(asked.result())
            except NoVoteError as failure:
                self._failed[task] = failure
        self._vote(votes)
        for task in ended:
            del self._asking[task]
        if votes:
            self._skip()
        elif len(self._failed) >= self._settings.max_failures:
            raise self._give_up()

    def _vote(self, answers: list[Answer]) -> None:
        receipts = self._worker.answer(answers)
        self._votes += sum(receipt.status in ("accepted", "duplicate") for receipt in receipts)

    def _skip(self) -> None:
        self._worker.answer(Answer(task=task, choice="skip", failed=True) for task in self._failed)
        self._no_votes.update(failure.reason for failure in self._failed.values())
        self._failed.clear()

    def _skip_the_last(self) -> None:
        """Nothing else is left to try the model on, so its record has to speak for it."""
        if not self._journal.verdicts():
            raise self._give_up()
        self._skip()

    def _give_up(self) -> JudgeError:
        return self._asker.give_up(len(self._failed), next(iter(self._failed.values())))

    def _answer(self, task: Task) -> Answer:
        started = time.monotonic()
        items = tuple(self._exhibit(item) for item in (task.left, task.right, task.item) if item)
        case = Case(items, self._exhibit(task.input) if task.input else None)
        verdict = self._asker.judge(task.id, case)
        return Answer.model_validate(
            {
                "task": task.id,
                "attempt": task.attempt,
                "choice" if isinstance(verdict, str) else "rating": verdict,
                "seconds": time.monotonic() - started,
            }
        )

    def _brief(self) -> Brief:
        job = self._worker.briefing()
        try:
            context = self._exhibit(job.context) if job.context else None
        except NoVoteError as failure:
            raise JudgeError(f"The job's context {failure}. Leave it to people.") from failure
        return Brief(job.question, job.instructions, context, job.scale, job.ties)

    def _exhibit(self, item: ShownItem) -> Exhibit:
        if item.media is None:
            return Exhibit(item.text)
        if item.media.kind != "image":
            raise NoVoteError("cannot be shown", f"a model gets no {item.media.kind}")
        return Exhibit(item.text, self._image(item.media.url))

    def _fetch_image(self, path: str) -> str:
        try:
            return data_url(self._worker.media(path))
        except ServiceError as refusal:
            if refusal.status != 302:
                raise
            # Following it would let a job send this machine to any address on its network.
            raise NoVoteError("cannot be shown", "upload the image, not a URL") from refusal

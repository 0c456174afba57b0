"""Putting one task to a model: retries, the journal, and both orders as one judgement."""

import hashlib
import json
import random
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager

from shortlist.crowds.llm import prompts
from shortlist.crowds.llm.chat import Chat, Completion, Rejection, Setback
from shortlist.crowds.llm.errors import JudgeError, NoVoteError, OutageError
from shortlist.crowds.llm.journal import Entry, Journal, Slot
from shortlist.crowds.llm.prompts import Brief, Case, Exhibit, Verdict
from shortlist.crowds.llm.settings import JudgeSettings
from shortlist.crowds.llm.spending import Meter

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 8.0
LONGEST_WAIT = 120.0
"""An endpoint that asks for a longer wait is treated as down."""

MIRRORED: dict[Verdict, Verdict] = {"left": "right", "right": "left", "tie": "tie"}


class Asker:
    def __init__(self, settings: JudgeSettings, brief: Brief, journal: Journal) -> None:
        self._settings = settings
        self._brief = brief
        self._journal = journal
        self._meter = Meter(settings, journal)
        self._stopping = threading.Event()
        self._quiet_until = 0.0
        self._has_given_up = False
        self._chat: Chat

    @contextmanager
    def threads(self) -> Iterator[ThreadPoolExecutor]:
        """Where `judge` runs. On leaving, calls in flight finish, since they are paid for."""
        self._stopping.clear()
        self._chat = Chat(self._settings)
        pool = ThreadPoolExecutor(self._settings.concurrency, thread_name_prefix="judge")
        try:
            yield pool
        finally:
            self._stopping.set()
            pool.shutdown(cancel_futures=True)
            self._chat.close()
            # Only now, or a call that was still in flight would leave its failure behind.
            if self._has_given_up:
                self._journal.forget_failures()

    def judge(self, task: str, case: Case) -> Verdict:
        """The same `task` with the same request is answered from the journal."""
        request = self._request(case)
        judgement = hashlib.sha256(task.encode() + request).hexdigest()[:32]
        verdict = self._verdict(Slot(judgement, swapped=False), request)
        if self._brief.scale or not self._settings.both_orders:
            return verdict
        swapped = self._request(case.swapped())
        if MIRRORED[self._verdict(Slot(judgement, swapped=True), swapped)] == verdict:
            return verdict
        if self._brief.ties:
            return "tie"
        return random.Random(f"{self._settings.seed} {task}").choice(["left", "right"])

    def give_up(self, failures: int, last: NoVoteError) -> JudgeError:
        """For when so many tasks fail that the fault can hardly be theirs."""
        self._has_given_up = True
        return JudgeError(
            f"No vote came from the last {failures:,} tasks ({last}). "
            "Check the model and its settings; those tasks are still open."
        )

    def _verdict(self, slot: Slot, request: bytes) -> Verdict:
        entry, detail = self._journal.find(slot), ""
        if entry is None:
            call, reply = self._call(request)
            if isinstance(reply, Rejection):
                self._check_settings()
                raise NoVoteError("rejected", reply.detail)
            verdict = None if reply.failure else prompts.read_verdict(self._brief, reply.text)
            entry = Entry(verdict, (reply.failure or "malformed") if verdict is None else None)
            self._meter.end(call, slot, entry, reply.usage)
            detail = self._chat.quote(reply.text)
        if entry.verdict is None:
            raise NoVoteError(str(entry.failure), detail)
        return entry.verdict

    def _check_settings(self) -> None:
        """Servers share no code for "this task is too long", so see whether a tiny one passes."""
        tiny = Case((Exhibit("1"),) if self._brief.scale else (Exhibit("1"), Exhibit("2")))
        call, reply = self._call(self._request(tiny))
        if isinstance(reply, Rejection):
            raise JudgeError(
                f"{self._chat.name} rejects every request ({reply.detail}). "
                "Change the setting that it names."
            )
        self._meter.end(call, None, Entry(), reply.usage)

    def _call(self, request: bytes) -> tuple[int, Completion | Rejection]:
        attempt = 0
        while True:
            self._wait(self._quiet_until - time.monotonic())
            call = self._meter.begin()
            try:
                reply = self._chat.send(request)
            except JudgeError:
                self._meter.cancel(call)
                raise
            if isinstance(reply, Completion):
                return call, reply
            if isinstance(reply, Rejection) or not reply.may_be_charged:
                self._meter.cancel(call)
            if isinstance(reply, Rejection):
                return call, reply
            attempt += 1
            self._back_off(reply, attempt)

    def _back_off(self, setback: Setback, attempt: int) -> None:
        asked = setback.retry_after or 0
        if attempt >= self._settings.attempts or asked > LONGEST_WAIT or not setback.may_retry:
            when = f"in {asked:,.0f} s" if asked > LONGEST_WAIT else "when it is back"
            raise OutageError(
                f"{self._chat.name} is not answering ({setback.detail}). Try again {when}.", asked
            )
        if asked:
            # A rate limit is the account's, so every thread observes it.
            self._quiet_until = max(self._quiet_until, time.monotonic() + asked)
        else:
            pause = min(FIRST_PAUSE * 2 ** (attempt - 1), LONGEST_PAUSE)
            self._wait(pause * random.uniform(0.75, 1))

    def _wait(self, seconds: float) -> None:
        if self._stopping.wait(max(0, seconds)):
            raise CancelledError

    def _request(self, case: Case) -> bytes:
        settings, brief = self._settings, self._brief
        body: dict[str, object] = {
            "model": settings.model,
            "messages": prompts.messages(brief, case, explain=settings.explain),
            settings.max_tokens_field: settings.max_tokens,
        }
        if settings.temperature is not None:
            body["temperature"] = float(settings.temperature)
        if settings.structured:
            body["response_format"] = prompts.response_format(brief, explain=settings.explain)
        return json.dumps(body | settings.extra).encode()

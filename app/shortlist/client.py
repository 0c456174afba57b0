"""Typed access to a Shortlist service: `Client` for requesters, `Worker` for workers."""

import csv
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Literal, NotRequired, Self, TypedDict, Unpack
from urllib.parse import quote

from shortlist.connection import Call, Connection, Reply, Retries, ServiceError
from shortlist.errors import ConflictError, InvalidInputError
from shortlist.files import ParsedItem, ParsedItems
from shortlist.ranking.pricing import Pricing
from shortlist.ranking.result import Result
from shortlist.ranking.settings import StrategyName
from shortlist.schemas.base import Page
from shortlist.schemas.items import Content, Item, ListedItem, Upload
from shortlist.schemas.jobs import Job, JobResult, JobSummary, Plan, Round
from shortlist.schemas.keys import Key, NewKey
from shortlist.schemas.results import Report, Share
from shortlist.schemas.webhooks import Delivery, NewWebhook, Webhook
from shortlist.schemas.work import (
    MAX_ANSWER_COUNT,
    Answer,
    Briefing,
    HandedBack,
    Leases,
    NewWorker,
    Receipt,
    Receipts,
    Task,
)

__all__ = ["Answer", "Client", "Connection", "Pricing", "Retries", "ServiceError", "Worker"]

Vote = Sequence[str | None]
"""The left item's id, the right one's, and "left", "right" or "tie". Anything further is unused."""


class SettingKeywords(TypedDict):
    """The settings of a plan or job. The service fills in those left out."""

    k: int
    strategy: NotRequired[StrategyName | Literal["auto"]]
    rounds: NotRequired[int | None]
    gap: NotRequired[float | None]
    tolerance: NotRequired[float | None]
    budget: NotRequired[int | None]
    confidence: NotRequired[float]
    calibration: NotRequired[Literal["exact", "paper"]]
    kind: NotRequired[Literal["compare", "rate"]]
    scale: NotRequired[tuple[float, float] | None]
    pricing: NotRequired[Pricing | Mapping[str, float]]


class JobKeywords(SettingKeywords):
    title: str
    question: str
    instructions: NotRequired[str]
    context: NotRequired[Content | None]
    seed: NotRequired[int | None]
    lease_seconds: NotRequired[float]
    repeats: NotRequired[bool]
    ties: NotRequired[bool]
    skips: NotRequired[bool]
    quota: NotRequired[int | None]


class _Caller:
    """Calls a service with one secret. Given a URL, it owns a connection; given one, it shares."""

    def __init__(
        self, url: str | Connection, secret: str | None, retries: Retries | None = None
    ) -> None:
        self._owns_connection = isinstance(url, str)
        self.connection = Connection(url, retries=retries) if isinstance(url, str) else url
        self._secret = secret

    def close(self) -> None:
        if self._owns_connection:
            self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _fetch(self, call: Call, reply: type[Reply]) -> Reply:
        return self.connection.fetch(call, self._secret, reply)


class Client(_Caller):
    """A requester's view of the service. Whatever it refuses raises `ServiceError`."""

    def __init__(
        self, url: str | Connection, api_key: str, *, retries: Retries | None = None
    ) -> None:
        super().__init__(url, api_key, retries)

    def check_health(self) -> None:
        self.connection.send(Call("GET", "/healthz"), None)

    def plan(self, n_items: int, **settings: Unpack[SettingKeywords]) -> Plan:
        return self._fetch(Call("POST", "/v1/plans", {"n_items": n_items, **settings}), Plan)

    def rank(self, earlier: Iterable[Vote], *, k: int, seed: int = 0) -> Result[str]:
        """Rank items by comparisons that you already have, at no cost."""
        body = {"earlier": _comparisons(earlier), "k": k, "seed": seed}
        return self._fetch(Call("POST", "/v1/rankings", body), Result[str])

    def parse_items(
        self,
        data: bytes,
        filename: str,
        *,
        id_column: str | None = None,
        text_column: str | None = None,
        header: bool | None = None,
    ) -> ParsedItems:
        """Have the service read a file. Its `items` are ready for `create_job`."""
        columns = {"id_column": id_column, "text_column": text_column}
        query = {"filename": filename, "header": header, **columns}
        return self._fetch(Call("POST", "/v1/items/parse", data, query), ParsedItems)

    def upload(self, data: bytes, filename: str = "") -> Upload:
        """Store an image, a clip or a PDF. Give its `id` as an item's `upload`."""
        return self._fetch(Call("POST", "/v1/uploads", data, {"filename": filename}), Upload)

    def items(self, job_id: str, *, page_size: int | None = None) -> Iterator[ListedItem]:
        return self._entries(_path("jobs", job_id, "items"), Page[ListedItem], page_size)

    def create_job(
        self,
        items: Iterable[str | Item | ParsedItem | Mapping[str, object]],
        *,
        earlier: Iterable[Vote] = (),
        idempotency_key: str | None = None,
        **settings: Unpack[JobKeywords],
    ) -> Job:
        """A plain string is both an item's id and its text.

        Retries make one job. Pass `idempotency_key` to make that hold across calls too.
        """
        listed = [{"id": item, "text": item} if isinstance(item, str) else item for item in items]
        headers = {"Idempotency-Key": idempotency_key or uuid.uuid4().hex}
        body = {"items": listed, "earlier": _comparisons(earlier), **settings}
        return self._fetch(Call("POST", "/v1/jobs", body, headers=headers), Job)

    def job(self, job_id: str) -> Job:
        return self._fetch(Call("GET", _path("jobs", job_id)), Job)

    def jobs(self, *, page_size: int | None = None) -> Iterator[JobSummary]:
        return self._entries("/v1/jobs", Page[JobSummary], page_size)

    def rounds(self, job_id: str, *, page_size: int | None = None) -> Iterator[Round]:
        return self._entries(_path("jobs", job_id, "rounds"), Page[Round], page_size)

    def pause(self, job_id: str) -> Job:
        return self._order(job_id, "pause")

    def resume(self, job_id: str) -> Job:
        return self._order(job_id, "resume")

    def cancel(self, job_id: str) -> Job:
        return self._order(job_id, "cancel")

    def replace_join_code(self, job_id: str) -> Job:
        return self._order(job_id, "join-code")

    def close_round(self, job_id: str, number: int) -> Job:
        """Close a round with the answers that it has."""
        return self._order(job_id, "close-round", {"round": number})

    def extend(self, job_id: str, budget: int, *, rounds: int | None = None) -> Job:
        """Spend `budget` more tasks on a finished job. A retry never spends them twice."""
        revision = self.job(job_id).revision
        try:
            body = {"budget": budget, "rounds": rounds, "revision": revision}
            return self._order(job_id, "extend", body)
        except ServiceError as refusal:
            # If the first reply was lost, the retry conflicts with its own success.
            if refusal.status == 409 and (job := self.job(job_id)).revision == revision + 1:
                return job
            raise

    def delete(self, job_id: str) -> None:
        call = Call("DELETE", _path("jobs", job_id), done_if_missing=True)
        self.connection.send(call, self._secret)

    def result(self, job_id: str, *, revision: int | None = None) -> JobResult:
        call = Call("GET", _path("jobs", job_id, "result"), query={"revision": revision})
        return self._fetch(call, JobResult)

    def report(self, job_id: str, *, revision: int | None = None) -> Report:
        """How sure the result is, in plain words, and a methods paragraph."""
        call = Call("GET", _path("jobs", job_id, "report"), query={"revision": revision})
        return self._fetch(call, Report)

    def share(self, job_id: str) -> Share:
        """A read-only link to the result."""
        return self._fetch(Call("PUT", _path("jobs", job_id, "share")), Share)

    def stop_sharing(self, job_id: str) -> None:
        self.connection.send(Call("DELETE", _path("jobs", job_id, "share")), self._secret)

    def wait(
        self,
        job_id: str,
        *,
        timeout: float | None = None,
        interval: float = 1.0,
        on_progress: Callable[[Job], object] | None = None,
    ) -> JobResult:
        """Poll until the job is done, and return its result.

        Raises `ConflictError` if it is cancelled, and `TimeoutError` after `timeout` seconds.
        """
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while True:
            job = self.job(job_id)
            if on_progress:
                on_progress(job)
            if job.status == "done":
                return self.result(job_id, revision=job.revision)
            if job.status == "cancelled":
                raise ConflictError(f"Job {job_id} was cancelled, so it will have no result.")
            remaining = deadline - time.monotonic()
            if remaining <= 0:
                raise TimeoutError(f"Job {job_id} is still {job.status} after {timeout:g} s.")
            time.sleep(min(interval, remaining))

    def stream_answers(self, job_id: str) -> Iterator[bytes]:
        """The counted answers as CSV, in pieces, so that any number fit in memory."""
        call = Call("GET", _path("jobs", job_id, "answers.csv"))
        return self.connection.stream(call, self._secret)

    def save_answers(self, job_id: str, path: Path | str) -> int:
        """Write that CSV and return its size. A failed download leaves `path` as it was."""
        partial = Path(f"{path}.{uuid.uuid4().hex[:8]}.part")
        try:
            with partial.open("xb") as file:
                size = sum(file.write(piece) for piece in self.stream_answers(job_id))
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
        return size

    def answers(self, job_id: str) -> Iterator[dict[str, str]]:
        """The rows of that CSV, each by column."""
        with TemporaryFile() as file, TextIOWrapper(file, "utf-8-sig", newline="") as text:
            file.writelines(self.stream_answers(job_id))
            file.seek(0)
            yield from csv.DictReader(text)

    def create_key(self, name: str = "key") -> NewKey:
        return self._fetch(Call("POST", "/v1/keys", {"name": name}, repeatable=False), NewKey)

    def api_keys(self, *, page_size: int | None = None) -> Iterator[Key]:
        return self._entries("/v1/keys", Page[Key], page_size)

    def revoke_key(self, key_id: str) -> None:
        call = Call("DELETE", _path("keys", key_id), done_if_missing=True)
        self.connection.send(call, self._secret)

    def create_webhook(self, url: str, *, job_id: str | None = None) -> NewWebhook:
        """For one job, or all of yours. Keep the `secret`: it is shown this once."""
        call = Call("POST", "/v1/webhooks", {"url": url, "job": job_id}, repeatable=False)
        return self._fetch(call, NewWebhook)

    def webhooks(self, *, page_size: int | None = None) -> Iterator[Webhook]:
        return self._entries("/v1/webhooks", Page[Webhook], page_size)

    def deliveries(self, webhook_id: str, *, page_size: int | None = None) -> Iterator[Delivery]:
        return self._entries(_path("webhooks", webhook_id, "deliveries"), Page[Delivery], page_size)

    def delete_webhook(self, webhook_id: str) -> None:
        call = Call("DELETE", _path("webhooks", webhook_id), done_if_missing=True)
        self.connection.send(call, self._secret)

    def _order(self, job_id: str, action: str, body: object = None) -> Job:
        return self._fetch(Call("POST", _path("jobs", job_id, action), body), Job)

    def _entries(self, path: str, shape: type[Page[Reply]], limit: int | None) -> Iterator[Reply]:
        after = None
        while True:
            page = self._fetch(Call("GET", path, query={"limit": limit, "after": after}), shape)
            yield from page.data
            if (after := page.next) is None:
                return


class Worker(_Caller):
    """One worker on one job. Keep `token` to come back as the same worker."""

    def __init__(self, url: str | Connection, token: str) -> None:
        super().__init__(url, token)
        self.token = token

    @classmethod
    def join(cls, url: str | Connection, join_code: str, name: str | None = None) -> Self:
        call = Call("POST", "/v1/workers", {"join_code": join_code, "name": name})
        with _Caller(url, None) as stranger:
            return cls(url, stranger._fetch(call, NewWorker).token)

    def briefing(self) -> Briefing:
        return self._fetch(Call("GET", "/v1/workers/me"), Briefing)

    def lease(self, count: int = 1, *, share: bool = False) -> Leases:
        """With `share`, take no more than a fair part of what is left of the round."""
        return self._fetch(Call("POST", "/v1/leases", {"count": count, "share": share}), Leases)

    def answer(self, answers: Iterable[Answer]) -> list[Receipt]:
        """Send any number of answers. One that a retry delivers twice is told `duplicate`."""
        receipts: list[Receipt] = []
        unsent = iter(answers)
        while batch := list(islice(unsent, MAX_ANSWER_COUNT)):
            body = {"answers": [answer.model_dump(exclude_none=True) for answer in batch]}
            receipts += self._fetch(Call("POST", "/v1/answers", body), Receipts).results
        return receipts

    def media(self, path: str) -> bytes:
        """The file at a shown item's `media.url`. One that is hosted elsewhere raises a 302."""
        call = Call("GET", _path("media", path.rpartition("/")[2]))
        return b"".join(self.connection.stream(call, None))

    def undo(self, task: Task) -> Task:
        """Take back the answer to `task`. Answer again with the `attempt` of the one returned."""
        call = Call("DELETE", _path("answers", task.id), query={"attempt": task.attempt})
        return self._fetch(call, Task)

    def hand_back(self, task: Task | None = None) -> list[str]:
        """Give up one lease, or all of them. Returns the ids of the tasks freed."""
        path = _path("leases", task.id) if task else "/v1/leases"
        return self._fetch(Call("DELETE", path), HandedBack).tasks


def _comparisons(votes: Iterable[Vote]) -> list[dict[str, str | None]]:
    return [dict(zip(("left", "right", "winner"), vote, strict=False)) for vote in votes]


def _path(collection: str, entry_id: str, *rest: str) -> str:
    # These would name the collection or another route rather than an entry.
    if not entry_id.strip(".") or "/" in entry_id:
        raise InvalidInputError(
            f"{entry_id!r} is not an id. Copy it from the list of {collection}."
        )
    return "/".join(["/v1", collection, quote(entry_id, safe=""), *rest])

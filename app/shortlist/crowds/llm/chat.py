"""One request to a chat completions endpoint, and what kind of answer it got."""

import json
import re
import time
from typing import NamedTuple

import httpx
from pydantic import BaseModel, Field, NonNegativeInt, ValidationError

from shortlist.crowds.llm.errors import JudgeError
from shortlist.crowds.llm.journal import Usage
from shortlist.crowds.llm.settings import JudgeSettings
from shortlist.remote.connection import http_client_for
from shortlist.retry_after import seconds_asked

_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)
_NO_MONEY = re.compile(
    r"insufficient_quota|credit_balance_exhausted|billing_not_active"
    r"|.*(spend|usage).*_limit_exceeded"
)
_PASSING = {408, 409, 429}
_REJECTED = {400, 413, 422}
_ROUTE = "/chat/completions"


class Completion(NamedTuple):
    text: str
    failure: str | None
    usage: Usage | None


class Setback(NamedTuple):
    """A failure of the endpoint's, which says nothing about the task."""

    detail: str
    may_be_charged: bool = False
    retry_after: float | None = None
    may_retry: bool = True


class Rejection(NamedTuple):
    """The request is at fault: its task, or the settings."""

    detail: str


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class _Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class Chat:
    def __init__(self, settings: JudgeSettings) -> None:
        base = httpx.URL(str(settings.endpoint))
        self._url = base.copy_with(path=base.path.rstrip("/").removesuffix(_ROUTE) + _ROUTE)
        self._key = settings.api_key.get_secret_value() if settings.api_key else None
        self.name = str(base.copy_with(query=None))
        self._http = http_client_for(
            base,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx.Timeout(settings.timeout, connect=min(settings.timeout, 10)),
            limits=httpx.Limits(max_keepalive_connections=settings.concurrency),
        )

    def close(self) -> None:
        self._http.close()

    def send(self, body: bytes) -> Completion | Setback | Rejection:
        """Raises `JudgeError` if the request was turned away, as every other one would be."""
        try:
            response = self._http.post(
                self._url, content=body, headers={"Content-Type": "application/json"}
            )
        except httpx.RequestError as error:
            cause = self.quote(str(error)) or type(error).__name__
            return Setback(cause, may_be_charged=not isinstance(error, _NEVER_SENT))
        return self._completion(response) if response.is_success else self._failure(response)

    def quote(self, text: str) -> str:
        """The endpoint's words, fit for a message: short, and without the API key."""
        if self._key:
            text = text.replace(self._key, "[key]")
        return " ".join(text.split())[:300].rstrip(".")

    def _completion(self, response: httpx.Response) -> Completion | Setback:
        try:
            reply = _Reply.model_validate_json(response.content)
        except ValidationError:
            # Gateways put their own failures under status 200.
            return Setback(f"not a chat completion: {self.quote(response.text)}", True)
        choice, counts, usage = reply.choices[0], reply.usage, None
        if choice.finish_reason in ("error", "abort"):
            return Setback("the model broke off", True)
        if counts and counts.prompt_tokens and counts.completion_tokens is not None:
            usage = Usage(counts.prompt_tokens, counts.completion_tokens)
        if choice.message.refusal or choice.finish_reason == "content_filter":
            return Completion(choice.message.refusal or "", "refused", usage)
        if choice.finish_reason == "length":
            return Completion("allow the reply more tokens", "cut short", usage)
        return Completion(choice.message.content or "", None, usage)

    def _failure(self, response: httpx.Response) -> Setback | Rejection:
        status, error = response.status_code, _error_in(response)
        if status == 401:
            # The body is left out: it may quote a part of the key.
            raise JudgeError(f"{self.name} did not accept the API key (HTTP 401). Check the key.")
        detail = f"HTTP {status}: {self.quote(str(error.get('message') or response.text))}"
        codes = (str(error.get(field)) for field in ("type", "code"))
        if status == 402 or any(map(_NO_MONEY.fullmatch, codes)):
            raise JudgeError(f"The account at {self.name} has no money left ({detail}). Add some.")
        if status in _REJECTED:
            return Rejection(detail)
        if status in _PASSING or response.is_server_error:
            may_retry = response.headers.get("x-should-retry") != "false"
            return Setback(detail, False, _wait_asked(response.headers), may_retry)
        raise JudgeError(
            f"{self.name} answered {detail}. Check the endpoint, which usually ends in /v1, "
            "and the model's name."
        )


def _error_in(response: httpx.Response) -> dict[str, object]:
    try:
        body = json.loads(response.content)
    except ValueError:
        return {}
    match body:
        case {"error": dict(error)} | dict(error):
            return error
    return {}


def _wait_asked(headers: httpx.Headers) -> float | None:
    milliseconds = headers.get("retry-after-ms", "")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", milliseconds):
        return float(milliseconds) / 1000
    return seconds_asked(headers.get("retry-after", ""), time.time())

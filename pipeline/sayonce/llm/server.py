"""A model behind any OpenAI-compatible server, with the quirks that such servers have."""

import base64
import email.utils
import json
import os
import re
import time
from typing import Any
from urllib.parse import unquote, urlsplit

import openai

from sayonce.errors import SayonceError
from sayonce.llm.backend import (
    LONGEST_WAIT,
    Reply,
    Request,
    TimedOutError,
    TransientError,
    estimate_prompt,
    estimate_reply,
    estimate_tokens,
    without_credentials,
)
from sayonce.llm.functions import as_sent, offering, read_calls, refuses_functions
from sayonce.settings import Settings

_DEFAULT_CONTEXT_TOKENS = 32_000
_REASONING_TOKENS = 8000
_SIZE_IN_NAME = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)([bm])(?![a-z])", re.IGNORECASE)
_SERVER_ADDRESS = re.compile(r"https?://([^\s/]+@)?([\w.-]+|\[[\da-fA-F:.]+\])(:\d+)?(/\S*)?")
_SMALL_BILLIONS = 4
_SHORTEST_REAL_KEY = 16  # a stand-in such as "ollama" may well be a word of the article
_CONTEXT_FIX = "Raise the server's context size, or set context_tokens to what it has."


def looks_small(model: str) -> bool:
    """Whether a name such as llama3.2:1b states a small size. "1m" is a context, not a size."""
    return any(
        float(size) <= _SMALL_BILLIONS if unit in "bB" else float(size) >= 100
        for size, unit in _SIZE_IN_NAME.findall(model)
    )


class ServerBackend:
    def __init__(self, model: str, settings: Settings, base_url: str | None = None) -> None:
        self.name = model
        self.small = looks_small(model)
        self.context_tokens = settings.context_tokens or _DEFAULT_CONTEXT_TOKENS
        self._timeout = settings.timeout
        self._price = settings.prices.get(model)
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        base_url = os.environ.get("OPENAI_BASE_URL") or base_url
        if not (self._key or base_url):
            raise SayonceError(
                f"The model {model} needs a server. Set OPENAI_API_KEY for OpenAI, "
                "or OPENAI_BASE_URL for any other."
            )
        if not (self._key.isascii() and self._key.isprintable()):
            raise SayonceError("OPENAI_API_KEY holds a quotation mark or line break; correct it.")
        if base_url and not _SERVER_ADDRESS.fullmatch(base_url):
            raise SayonceError("OPENAI_BASE_URL is not an http:// or https:// address; correct it.")
        address = urlsplit(base_url or "https://api.openai.com/v1")
        user, password = unquote(address.username or ""), unquote(address.password or "")
        login = base64.b64encode(f"{user}:{password}".encode()).decode()
        self._secrets = [secret for secret in (self._key, password) if secret]
        self._client = openai.AsyncOpenAI(
            api_key=self._key or "none",  # local servers want no key, but the SDK does
            # The HTTP library logs addresses, so a password in one travels as a header.
            base_url=address._replace(netloc=address.netloc.rpartition("@")[2]).geturl(),
            default_headers={"Authorization": f"Basic {login}"} if user or password else None,
            max_retries=0,  # the gateway owns retries
            timeout=openai.Timeout(settings.timeout, connect=5),
        )
        self.address = without_credentials(str(self._client.base_url))
        self._refused: set[str] = set()
        self._reasons: bool | None = None  # unknown until a reply has had room to finish
        self._tags_reasoning = False

    async def complete(self, request: Request) -> Reply:
        had_room = bool(self._reasons)
        reply = await self._exchange(request, had_room)
        if had_room or not reply.cut_off or self._reasons is False:
            return reply
        # Reasoning counts against the cap. Cut off before its closing tag, it looks like prose.
        again = await self._exchange(request, with_room=True)
        return again.but(
            input_tokens=again.input_tokens + reply.input_tokens,
            output_tokens=again.output_tokens + reply.output_tokens,
        )

    def largest_reply(self, request: Request) -> Reply:
        """The most that `complete` can use, if the server keeps to the cap."""
        exchanges = 2 if self._reasons is None else 1
        room = 0 if self._reasons is False else self._reasoning_room(request)
        return Reply(
            text="",
            input_tokens=exchanges * request.prompt_tokens * 3 // 2,  # code and figures are dense
            output_tokens=exchanges * request.max_tokens + room,
        )

    def price(self, reply: Reply) -> float | None:
        if self._price:
            return self._price.of(reply.input_tokens, reply.output_tokens)
        from genai_prices import Usage, calc_price

        usage = Usage(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens)
        try:
            return float(calc_price(usage, self.name, provider_api_url=self.address).total_price)
        except LookupError:
            return None

    async def close(self) -> None:
        await self._client.close()

    async def _exchange(self, request: Request, with_room: bool) -> Reply:
        """One reply. An option that the server refuses is left out from then on."""
        while True:
            options = self._options(request, with_room)
            try:
                reply, reasoned = self._read(await self._post(request, options), request)
            except openai.APIStatusError as error:
                named = [name for name in options if re.search(rf"\b{name}\b", error.message)]
                if request.functions and not named and refuses_functions(error):
                    return Reply(text="")  # as from a model that ignores them
                if error.status_code not in (400, 422) or not named or _overflowed(error.message):
                    wait = error.response.headers.get("retry-after", "")
                    # Not `from error`: a logged traceback would show a key that the server quoted.
                    raise self._failure(error.status_code, error.body, wait) from None
                self._refused.add(named[0])
                continue
            if reasoned or with_room or not reply.cut_off:
                self._reasons = self._reasons or reasoned
            return reply

    def _reasoning_room(self, request: Request) -> int:
        spare = self.context_tokens - request.prompt_tokens - request.max_tokens
        return max(0, min(_REASONING_TOKENS, spare))

    def _options(self, request: Request, with_room: bool) -> dict[str, Any]:
        # Many servers ignore max_completion_tokens; OpenAI's reasoning models refuse max_tokens.
        cap = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        options = {
            cap: request.max_tokens + with_room * self._reasoning_room(request),
            "temperature": request.temperature,
            "seed": request.seed,
        }
        return {name: value for name, value in options.items() if name not in self._refused}

    async def _post(self, request: Request, options: dict[str, Any]) -> str:
        messages: Any = [as_sent(message) for message in request.messages]
        try:
            response = await self._client.chat.completions.with_raw_response.create(
                model=self.name, messages=messages, **offering(request), **options
            )
        except openai.APITimeoutError as error:
            raise TimedOutError(
                f"{self.address} did not answer within {self._timeout:g} s. "
                "Check the server, or raise SAYONCE_TIMEOUT."
            ) from error
        except openai.APIConnectionError as error:
            raise TransientError(
                f"Cannot reach {self.address}. Start the server, or correct OPENAI_BASE_URL."
            ) from error
        return str(response.text)

    def _read(self, body: str, request: Request) -> tuple[Reply, bool]:
        """The reply in a 200 response, and whether reasoning came before it."""
        try:
            data = json.loads(body)
            if (error := data.get("error")) and not data.get("choices"):
                code = str(error.get("code")) if isinstance(error, dict) else ""
                raise self._failure(int(code) if code.isdigit() else 503, error)
            choice = data["choices"][0]
            message = choice["message"]
            content = (message.get("content") or "").encode(errors="ignore").decode()  # half emoji
            answer = content.rpartition("</think>")[2].partition("<think>")[0]
            calls = read_calls(message) if request.functions else ()
            usage = data.get("usage") or {}
            thought = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise TransientError(
                f"{self.address} did not answer with a chat completion. "
                "Check that OPENAI_BASE_URL is the API's address, which usually ends in /v1."
            ) from error
        if choice.get("finish_reason") == "content_filter" or message.get("refusal"):
            raise SayonceError(f"{self.name} declined the request. Reword the brief.")
        prompt = " ".join(message.content for message in request.messages)
        self._refuse_truncation(prompt, usage.get("prompt_tokens") or 0)
        cut_off = choice.get("finish_reason") == "length"
        self._tags_reasoning |= "</think>" in content
        if cut_off and self._tags_reasoning and "</think>" not in content:
            answer = ""
        offered = estimate_prompt((), request.functions)
        reply = Reply(
            text=self._masked(answer.strip(), shortest=_SHORTEST_REAL_KEY),
            calls=calls,
            cut_off=cut_off,
            input_tokens=usage.get("prompt_tokens") or estimate_tokens(prompt) + offered,
            output_tokens=usage.get("completion_tokens") or estimate_reply(content, calls),
        )
        shown = message.get("reasoning") or message.get("reasoning_content") or answer != content
        return reply, bool(thought or shown or (cut_off and not reply.text and not calls))

    def _refuse_truncation(self, prompt: str, tokens_read: int) -> None:
        # No tokenizer gives fewer tokens than words. A tiny count is a placeholder, not a context.
        if 200 <= tokens_read < (words := len(prompt.split())):
            raise SayonceError(
                f"{self.address} cut a prompt of {words} words to {tokens_read} tokens. "
                + _CONTEXT_FIX
            )

    def _masked(self, text: str, shortest: int = 1) -> str:
        for secret in self._secrets:
            if len(secret) >= shortest:
                text = text.replace(secret, "[key]")
        return text

    def _failure(self, status: int, body: object, wait: str = "") -> SayonceError:
        said = str(body.get("message", body) if isinstance(body, dict) else body or "")
        said = " ".join(self._masked(said).split())
        cause = f"{self.address} answered {status} ({said[:200]})."
        if status in (401, 403):
            return SayonceError(f"{self.address} refused the key ({status}). Check OPENAI_API_KEY.")
        if status == 404:
            return SayonceError(f"{cause} Check the model's name, {self.name}, and the address.")
        if "insufficient_quota" in str(body):
            return SayonceError(f"{cause} Add credit to the account.")
        if status in (408, 409, 429) or status >= 500:
            if (seconds := _seconds_to_wait(wait)) and seconds > LONGEST_WAIT:
                return SayonceError(f"{cause} Wait the {seconds / 60:,.0f} minutes that it asks.")
            fix = (
                "set SAYONCE_REQUESTS_PER_MINUTE" if status == 429 else "lower SAYONCE_CONCURRENCY"
            )
            return TransientError(f"{cause} Try later, or {fix}.", seconds)
        return SayonceError(f"{cause} {_CONTEXT_FIX if _overflowed(said) else 'Check the model.'}")


def _seconds_to_wait(retry_after: str) -> float | None:
    """The header holds seconds or a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]*)?", retry_after):
        return float(retry_after)
    date = email.utils.parsedate_tz(retry_after)
    return max(0, email.utils.mktime_tz(date) - time.time()) if date else None


def _overflowed(message: str) -> bool:
    return bool(re.search(r"context[ _](length|size|window)", message, re.IGNORECASE))

"""A model behind any OpenAI-compatible server, with the quirks that such servers have."""

import asyncio
import base64
import json
import os
import re
from typing import Any
from urllib.parse import unquote, urlsplit

import httpx2
import openai

from sayonce.errors import SayonceError
from sayonce.llm.backend import Reply, Request, TransientError, UnansweredError, without_credentials
from sayonce.llm.completions import Completion, error_in, prompt_of, read_completion
from sayonce.llm.functions import as_sent, offering
from sayonce.llm.refusals import CONTEXT_FIX, Refusal
from sayonce.settings import Settings

_DEFAULT_CONTEXT_TOKENS = 32_000
_MOST_ROOM, _LEAST_ROOM = 8000, 500  # tokens for reasoning, beside those of the answer
_SIZE_IN_NAME = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)([bm])(?![a-z])", re.IGNORECASE)
_SERVER_ADDRESS = re.compile(r"https?://([^\s/]+@)?([\w.-]+|\[[\da-fA-F:.]+\])(:\d+)?(/\S*)?")
_SMALL_BILLIONS = 4
_SHORTEST_REAL_KEY = 16  # a stand-in such as "ollama" may well be a word of the article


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
            timeout=openai.Timeout(None, connect=5),
        )
        self.address = without_credentials(str(self._client.base_url))
        self._refused: set[str] = set()
        self._reasons: bool | None = None  # unknown until a reply has had room to finish
        self._tags_reasoning = False
        self._room = _MOST_ROOM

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

        counts = {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens}
        if isinstance(reply, Completion):
            counts["cache_read_tokens"] = reply.cache_reads
            counts["cache_write_tokens"] = reply.cache_writes
        usage = Usage(**counts)
        try:
            return float(calc_price(usage, self.name, provider_api_url=self.address).total_price)
        except LookupError:
            return None

    async def close(self) -> None:
        await self._client.close()

    async def _exchange(self, request: Request, with_room: bool) -> Completion:
        """One reply. What the server refuses is left out, or made smaller, from then on."""
        while True:
            room = with_room * self._reasoning_room(request)
            options = self._options(request, room)
            reply = await self._post(request, options)
            if isinstance(reply, Refusal):
                named = list(filter(reply.names, options))
                if reply.is_out_of_room:
                    reply = _all_thought(request, room)
                elif reply.is_of_size and room:
                    self._room = min(self._room, room // 2 if room > _LEAST_ROOM else 0)
                    continue
                elif named and not reply.is_of_size:
                    self._refused.add(named[0])
                    continue
                elif request.functions and reply.is_of_functions:
                    return Completion(text="")  # as from a model that ignores them
                else:
                    raise reply.as_error(self.address, self.name, self._masked(reply.said))
            if reply.reasoned or with_room or not reply.cut_off:
                self._reasons = self._reasons or reply.reasoned
            return reply

    def _reasoning_room(self, request: Request) -> int:
        spare = self.context_tokens - request.prompt_tokens - request.max_tokens
        return max(0, min(self._room, spare))

    def _options(self, request: Request, room: int) -> dict[str, Any]:
        # Many servers ignore max_completion_tokens; OpenAI's reasoning models refuse max_tokens.
        cap = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        options = {
            cap: request.max_tokens + room,
            "temperature": request.temperature,
            "seed": request.seed,
        }
        return {name: value for name, value in options.items() if name not in self._refused}

    async def _post(self, request: Request, options: dict[str, Any]) -> Completion | Refusal:
        messages = [as_sent(message) for message in request.messages]
        body = {"model": self.name, "messages": messages, **offering(request), **options}
        try:
            # The SDK's own limit is on each read, which a trickle of blanks would never reach.
            async with asyncio.timeout(self._timeout):
                response = await self._client.post(
                    "/chat/completions", body=body, cast_to=httpx2.Response
                )
        except TimeoutError as error:
            raise UnansweredError(
                f"{self.address} did not answer within {self._timeout:g} s. "
                "Check the server, or raise SAYONCE_TIMEOUT."
            ) from error
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.RemoteProtocolError | httpx2.ReadError):
                raise UnansweredError(f"{self.address} broke off its reply. Try again.") from error
            raise TransientError(
                f"Cannot reach {self.address}. Start the server, or correct OPENAI_BASE_URL."
            ) from error
        except openai.APIStatusError as error:
            # Not raised from here: a logged traceback would show a key that the server quoted.
            wait = error.response.headers.get("retry-after", "")
            return Refusal(error.status_code, error.body, wait)
        return self._read(response.text, request)

    def _read(self, text: str, request: Request) -> Completion | Refusal:
        try:
            body = json.loads(text)
            if error := error_in(body):
                code = str(error.get("code")) if isinstance(error, dict) else ""
                return Refusal(int(code) if code.isdecimal() else 503, error)
            reply = read_completion(body, request, self._tags_reasoning)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise TransientError(
                f"{self.address} did not answer with a chat completion. "
                "Check that OPENAI_BASE_URL is the API's address, which usually ends in /v1."
            ) from error
        if reply.declined:
            raise SayonceError(f"{self.name} declined the request. Reword the brief.")
        # No tokenizer gives fewer tokens than words. A tiny count is a placeholder, not a context.
        if 200 <= reply.tokens_read < (words := len(prompt_of(request).split())):
            raise SayonceError(
                f"{self.address} cut a prompt of {words} words to {reply.tokens_read} tokens. "
                + CONTEXT_FIX
            )
        self._tags_reasoning |= reply.closed_its_reasoning
        return reply.but(text=self._masked(reply.text, shortest=_SHORTEST_REAL_KEY))

    def _masked(self, text: str, shortest: int = 1) -> str:
        for secret in self._secrets:
            if len(secret) >= shortest:
                text = text.replace(secret, "[key]")
        return text


def _all_thought(request: Request, room: int) -> Completion:
    spent = {"input_tokens": request.prompt_tokens, "output_tokens": request.max_tokens + room}
    return Completion(text="", cut_off=True, reasoned=True).but(**spent)

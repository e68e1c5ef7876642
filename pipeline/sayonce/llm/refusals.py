"""What a server's error means, and what a user can do about it."""

import email.utils
import re
import time
from dataclasses import dataclass

from sayonce.errors import SayonceError
from sayonce.llm.backend import LONGEST_WAIT, TransientError

CONTEXT_FIX = "Raise the server's context size, or set context_tokens to what it has."
_BAD_REQUESTS = (400, 422)
# Ollama and vLLM answer 400, OpenRouter 404, and llama.cpp without --jinja 500.
_WITHOUT_FUNCTIONS = (*_BAD_REQUESTS, 404, 500, 501)


@dataclass(frozen=True)
class Refusal:
    status: int
    body: object
    retry_after: str = ""

    @property
    def said(self) -> str:
        """The SDK's own message leaves out a body that is not shaped as OpenAI's are."""
        return " ".join(_message(self.body).split())

    def names(self, option: str) -> bool:
        return self.status in _BAD_REQUESTS and self._says(rf"\b{option}\b")

    @property
    def is_of_functions(self) -> bool:
        """Some also refuse a call that comes back without the reasoning that led to it."""
        about_them = self._says(r"\b(tool|function|reasoning_content)")
        return self.status in _WITHOUT_FUNCTIONS and about_them

    @property
    def is_of_size(self) -> bool:
        """The prompt, the cap or the two together are more than the model takes."""
        of_cap = self.names("max_(completion_)?tokens") and self._says("too large|at most|maximum")
        return of_cap or self._is_of_context

    @property
    def is_out_of_room(self) -> bool:
        """OpenAI's answer when a model's reasoning fills the cap."""
        return self.status == 400 and self._says("output limit was reached")

    def as_error(self, address: str, model: str, said: str) -> SayonceError:
        """`said` is its words without any key that they quote."""
        cause = f"{address} answered {self.status} ({said[:200]})."
        if self.status == 401:
            return SayonceError(f"{address} refused the key (401). Check OPENAI_API_KEY.")
        if self.status == 403:  # OpenRouter's, when moderation flags a prompt
            return SayonceError(f"{cause} Check that OPENAI_API_KEY may make this request.")
        if self.status == 404:
            return SayonceError(f"{cause} Check the model's name, {model}, and the address.")
        if self.status == 402 or "insufficient_quota" in str(self.body):
            return SayonceError(f"{cause} Add credit to the account.")
        if self.status in (408, 409, 429) or self.status >= 500:
            if (seconds := _seconds_to_wait(self.retry_after)) and seconds > LONGEST_WAIT:
                return SayonceError(f"{cause} Wait the {seconds / 60:,.0f} minutes that it asks.")
            is_limited = self.status == 429
            fix = "set SAYONCE_REQUESTS_PER_MINUTE" if is_limited else "lower SAYONCE_CONCURRENCY"
            return TransientError(f"{cause} Try later, or {fix}.", seconds)
        return SayonceError(f"{cause} {CONTEXT_FIX if self._is_of_context else 'Check the model.'}")

    @property
    def _is_of_context(self) -> bool:
        return self._says("context[ _](length|size|window)|prompt is too long")

    def _says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.said, re.IGNORECASE))


def _message(body: object) -> str:
    """Gemini puts its error in a list, and OpenRouter its provider's under `metadata`."""
    match body:
        case [{"error": inner}, *_] | {"error": inner}:
            return _message(inner)
        case {"message": message, "metadata": {"raw": raw}}:
            return f"{message}: {raw}"
        case {"message": message}:
            return str(message)
    return str(body or "")


def _seconds_to_wait(retry_after: str) -> float | None:
    """The header holds seconds or a date."""
    if re.fullmatch(r"[0-9]+(\.[0-9]*)?", retry_after):
        return float(retry_after)
    date = email.utils.parsedate_tz(retry_after)
    return max(0, email.utils.mktime_tz(date) - time.time()) if date else None

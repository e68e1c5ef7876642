"""The [tools] table of sayonce.toml."""

import os
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from sayonce.domain.value import Value
from sayonce.errors import SayonceError, explain
from sayonce.settings import Settings


def _require_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("give an address that starts with https:// or http://")
    if parts.username:
        raise ValueError("keep the key out of the address, and name its variable in key_variable")
    return url


Url = Annotated[str, AfterValidator(_require_url)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z][\w-]{0,31}$")]
T = TypeVar("T")
Some = Annotated[
    tuple[T, ...], BeforeValidator(lambda some: [some] if isinstance(some, str | Path) else some)
]
"""A list, of which a single member may stand alone."""
Builtin = Literal["read_page", "wikipedia", "arxiv", "searxng", "brave"]


class Provider(Value):
    key_variable: str | None = None
    """The environment variable that holds its key."""
    allow: Some[str] = ()
    """The operations that are offered although they are not known to be reads."""


class Plugin(Provider):
    url: Url
    server: Url | None = None
    """Where its operations are, in place of what its description says. The key goes here."""


class McpServer(Provider):
    url: Url | None = None
    command: tuple[str, ...] = ()
    variables: Some[str] = ()
    """The environment variables that the command is given."""

    @field_validator("command", mode="before")
    @classmethod
    def _split_a_line(cls, command: Any) -> Any:
        return shlex.split(command) if isinstance(command, str) else command

    @model_validator(mode="after")
    def _require_one_way_in(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise ValueError("give either a url or a command")
        if self.command and self.key_variable:
            raise ValueError("a command gets its key through `variables`, not key_variable")
        return self


class ToolSettings(Value):
    use: Some[Builtin] = ()
    functions: Some[Path] = ()
    mcp: dict[Name, McpServer] = Field(default_factory=dict)
    plugins: dict[Name, Plugin] = Field(default_factory=dict)
    allow_hosts: Some[str] = ()
    searxng_url: Url | None = None
    wikipedia_url: Url | None = None
    contact: str = Field("", pattern=r"^[ -~]*$")
    """An email address or URL for the User-Agent header, which Wikipedia asks for."""
    timeout: float = Field(60, gt=0)
    max_steps: int = Field(8, ge=1, le=100)
    """Tool calls for one question, its follow-up goals included."""
    max_tokens: int = Field(40_000, ge=1000)
    """In and out together, for one question."""
    native: bool = True
    """Whether a large model is offered the server's own function calling first."""

    @property
    def names_any(self) -> bool:
        return bool(self.use or self.functions or self.mcp or self.plugins)

    @field_validator("allow_hosts")
    @classmethod
    def _require_hosts(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        if hosts:
            from sayonce.research.web.addresses import host_of

            for host in hosts:
                host_of(host)
        return hosts

    @model_validator(mode="after")
    def _require_what_the_services_need(self) -> Self:
        if "searxng" in self.use and not self.searxng_url:
            raise ValueError("searxng needs searxng_url, the address of your instance")
        if "wikipedia" in self.use and not (self.contact or self.wikipedia_url):
            raise ValueError("Wikipedia asks who is calling, so set contact to an email address")
        return self


def tool_settings(settings: Settings) -> ToolSettings:
    try:
        return ToolSettings.model_validate(settings.tools)
    except ValidationError as error:
        # Pydantic's own report quotes the values, and would end up in a run's log.
        raise SayonceError(f"Bad [tools] setting in sayonce.toml: {explain(error)}") from None


def plugins_at(urls: Iterable[str]) -> list[Plugin]:
    try:
        return [Plugin(url=url) for url in urls]
    except ValidationError as error:
        raise SayonceError(f"Bad --plugin {explain(error)}") from None


def read_secret(variable: str, owner: str) -> str:
    if not (secret := os.environ.get(variable, "").strip()):
        raise SayonceError(f"{owner} needs a key. Set {variable}.")
    if not (secret.isascii() and secret.isprintable()):
        raise SayonceError(f"{variable} holds a quotation mark or line break; correct it.")
    return secret

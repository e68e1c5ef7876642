"""The [research] table of sayonce.toml."""

from pathlib import Path

from pydantic import Field, ValidationError, field_validator

from sayonce.domain.value import Value
from sayonce.errors import SayonceError, explain
from sayonce.research.sources.listing import Access
from sayonce.research.tools.settings import tool_settings
from sayonce.settings import Settings


class ResearchSettings(Value):
    folder: Path | None = None
    """The one folder that a brief sent to the service may read."""
    votes: int = Field(5, ge=0, le=25)
    """Step-by-step judgements of each doubtful claim."""
    entailment_model: str | None = None

    @field_validator("folder", mode="before")
    @classmethod
    def _require_folder(cls, typed: object) -> object:
        if not isinstance(typed, str):
            return typed
        # An empty name would open the whole working folder.
        if not (typed.strip() and Path(typed).expanduser().is_dir()):
            raise ValueError(f"{typed!r} is not a folder")
        return Path(typed).expanduser()


def research_settings(settings: Settings) -> ResearchSettings:
    try:
        return ResearchSettings.model_validate(settings.research)
    except ValidationError as error:
        raise SayonceError(f"Bad [research] setting in sayonce.toml: {explain(error)}") from None


def access_for(settings: Settings, own: bool) -> Access:
    """`own` is for what the operator typed on this machine, and nothing that came by the API."""
    return Access(own, research_settings(settings).folder, tool_settings(settings).allow_hosts)

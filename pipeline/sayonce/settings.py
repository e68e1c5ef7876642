"""Settings, from flags, then SAYONCE_* variables, then sayonce.toml in the working folder."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from platformdirs import user_cache_path, user_data_path
from pydantic import (
    AfterValidator,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from sayonce.domain.value import Value
from sayonce.errors import SayonceError, explain, unknown_name

FILE = Path("sayonce.toml")
Effort = Literal["quick", "standard", "thorough"]
SERVER_MODELS = ("model", "draft_model", "plan_model", "judge_model")


def _expanded(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:  # which pydantic would let through
        raise ValueError(f"{path} begins with the home folder of no user") from None


Place = Annotated[Path, AfterValidator(_expanded)]
Colour = Annotated[str, Field(pattern=r"^#([0-9a-fA-F]{3}){1,2}$")]


class Colours(Value):
    ground: Colour
    ink: Colour
    accents: tuple[Colour, ...] = Field(min_length=1, max_length=6)


class HouseStyle(Value):
    banned: tuple[str, ...] = ()
    preferred: dict[str, str] = Field(default_factory=dict)
    """From the term to avoid to the term to use."""
    heading_case: Literal["sentence", "title"] | None = None
    voice_samples: tuple[Place, ...] = ()
    """Markdown posts that sound the way new ones should."""
    lessons: tuple[str, ...] = ()
    """Instructions for the writer. Those in the lessons file join them."""
    pictures: str = (
        "Editorial illustration in gouache, with simple shapes, soft daylight, a limited warm "
        "palette and an uncluttered background"
    )
    """The look of every diffused picture."""
    colours: Colours | None = None
    """For drawn figures. Without them, each article takes one of our palettes."""
    words_per_figure: int = Field(800, ge=0)
    """0 leaves the cover alone."""

    def figures_for(self, words: int) -> int:
        return int(words / self.words_per_figure + 0.5) if self.words_per_figure else 0


class Price(Value):
    """In US dollars for a million tokens."""

    input: float = Field(ge=0, allow_inf_nan=False)
    output: float = Field(ge=0, allow_inf_nan=False)

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


class Models(NamedTuple):
    """The server's model for each role, or None for the embedded one."""

    draft: str | None
    plan: str | None
    judge: str | None


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="SAYONCE_",
        env_ignore_empty=True,
        frozen=True,
        hide_input_in_errors=True,  # a traceback would show database_url
    )

    model: str | None = None
    draft_model: str | None = None
    plan_model: str | None = None
    judge_model: str | None = None
    local_model: str = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
    local_runs: int = Field(1, ge=1)
    """How many runs on this machine may hold the embedded model in memory at once."""
    small_model: bool | None = None
    context_tokens: int | None = Field(None, ge=2048)
    concurrency: int = Field(64, ge=1)
    timeout: float = Field(180, gt=0)
    requests_per_minute: float | None = Field(None, gt=0)
    tokens_per_minute: float | None = Field(None, gt=0)
    prices: dict[str, Price] = Field(default_factory=dict)
    max_article_cost: float = Field(2, ge=0)
    max_daily_cost: float = Field(20, ge=0)
    max_article_tokens: int = Field(2_000_000, ge=0)
    """In and out together, for models with no known price."""
    max_daily_tokens: int = Field(20_000_000, ge=0)
    effort: Effort = "standard"
    edit_rounds: int = Field(5, ge=0, le=20)
    checks: dict[str, bool] = Field(default_factory=dict)
    style: HouseStyle = HouseStyle()
    image_model: str | None = None
    """None for the default, and only where a GPU can hold it. "none" never diffuses."""
    image_steps: int | None = Field(None, ge=1, le=200)
    image_guidance: float | None = Field(None, ge=0, le=50)
    image_float8: bool = False
    image_timeout: float = Field(900, gt=0)
    alt_model: str = "HuggingFaceTB/SmolVLM-256M-Instruct"
    lessons: Place = Path("sayonce-lessons.md")
    out: Place = Path("outputs")
    templates: Place | None = None
    home: Place = user_data_path("sayonce")
    cache: Place = user_cache_path("sayonce")
    database_url: SecretStr | None = None
    """A PostgreSQL database to use in place of the file in `home`."""
    service: dict[str, Any] = Field(default_factory=dict)
    """The [service] table, which the service validates."""
    research: dict[str, Any] = Field(default_factory=dict)
    """The [research] table, which the source library validates."""
    tools: dict[str, Any] = Field(default_factory=dict)
    """The [tools] table, which the tools validate."""
    calendar: dict[str, Any] = Field(default_factory=dict)
    """The [calendar] table, which the calendar validates."""
    targets: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """The [targets.NAME] tables, which each kind of target validates."""

    @property
    def models(self) -> Models:
        named = (self.draft_model, self.plan_model, self.judge_model)
        return Models(*(model or self.model for model in named))

    def on(self, model: str | None) -> Self:
        """These settings with one model in every role. `small_model` speaks of `model` alone."""
        small = self.small_model if model == self.model else None
        alone = dict.fromkeys(SERVER_MODELS) | {"model": model, "small_model": small}
        return self.model_copy(update=alone)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # Pydantic's own TOML source refuses the byte-order mark that Notepad writes.
        table = tomllib.loads(FILE.read_text("utf-8-sig")) if FILE.is_file() else {}
        return init_settings, env_settings, InitSettingsSource(settings_cls, table)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_settings(cls, values: dict[str, Any]) -> dict[str, Any]:
        for name in values:
            if name not in cls.model_fields:
                raise ValueError(unknown_name("setting", name, cls.model_fields))
        return values

    @field_validator("local_model", "image_model", "alt_model")
    @classmethod
    def _anchor_folder(cls, name: str | None) -> str | None:
        """So that a job can be resumed from another working folder."""
        if name and (folder := _expanded(Path(name))).is_dir():
            return str(folder.resolve())
        return name

    @field_validator("templates")
    @classmethod
    def _require_folder(cls, folder: Path | None) -> Path | None:
        if folder and not folder.is_dir():
            raise ValueError(f"{folder} is not a folder")
        return folder


def load_settings(**flags: Any) -> Settings:
    """Read the settings. A flag that was not given is None."""
    given = {name: value for name, value in flags.items() if value is not None}
    if "local_model" in given:
        # Asking for a local model must not spend money on one named in the environment.
        given = dict.fromkeys(SERVER_MODELS) | given
    try:
        return Settings(**given)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SayonceError(f"sayonce.toml is not valid UTF-8 TOML: {error}") from error
    except (ValidationError, SettingsError) as error:
        cause = explain(error) if isinstance(error, ValidationError) else error
        raise SayonceError(
            f"Bad setting in the flags, SAYONCE_* variables or sayonce.toml: {cause}"
        ) from error

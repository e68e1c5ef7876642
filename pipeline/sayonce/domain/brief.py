"""What the user asks for."""

import re
from typing import Any, Self

from pydantic import ConfigDict, Field, ValidationInfo, field_validator, model_validator

from sayonce.domain.language import language_name, language_tag
from sayonce.domain.moment import read_moment
from sayonce.domain.value import Value

MAX_BRIEF_BYTES = 256 * 1024
_WORD_COUNT = re.compile(r"(\d{1,3}(?:[,.'’\s]\d{3})+|\d+)(?:\s*words)?", re.IGNORECASE)


class Brief(Value):
    """What to write, for whom, and at what length."""

    # Flat, with no optional types: Prefect builds its run form from this schema.
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    topic: str = Field(
        title="Topic",
        description="A title, a question or a whole paragraph.",
        json_schema_extra={"pattern": r"\S"},  # so that any Prefect server refuses a blank one
    )
    audience: str = Field("", title="Audience", description="Who will read it.")
    words: int = Field(2500, ge=300, le=20_000, title="Words", description="From 300 to 20,000.")
    keywords: tuple[str, ...] = Field(
        (), title="Keywords", description="Search phrases, the main one first."
    )
    must_cover: tuple[str, ...] = Field(
        (), title="Must cover", description="Subjects that the article has to deal with."
    )
    avoid: tuple[str, ...] = Field((), title="Avoid", description="Subjects to leave out.")
    tone: str = Field("", title="Tone", description="How it should sound.")
    language: str = Field("en", title="Language", description="A name or a tag, as in pt-BR.")
    notes: str = Field("", title="Notes", description="Anything else the writer should know.")
    sources: tuple[str, ...] = Field(
        (), title="Sources", description="Files, folders and URLs to take facts from."
    )
    publish_to: tuple[str, ...] = Field(
        (), title="Publish to", description="Names of targets in sayonce.toml."
    )
    publish_at: str = Field(
        "", title="Publish at", description="As in 2030-05-17 09:00 Europe/Berlin."
    )

    @field_validator("topic")
    @classmethod
    def _require_topic(cls, topic: str) -> str:
        if not any(character.isalnum() for character in topic):
            raise ValueError("it is empty; say what the article is about")
        return topic

    @field_validator("words", mode="before")
    @classmethod
    def _read_typed_count(cls, words: Any) -> Any:
        if isinstance(words, str) and (count := _WORD_COUNT.fullmatch(words.strip())):
            return re.sub(r"\D", "", count[1])
        return words

    @field_validator("keywords", "must_cover", "avoid", "publish_to", mode="before")
    @classmethod
    def _read_typed_list(cls, items: Any, field: ValidationInfo) -> Any:
        if not isinstance(items, str):
            return items
        # A subject to cover often holds commas of its own.
        return re.split(r"[;\n]" if field.field_name == "must_cover" else r"[,;\n]", items)

    @field_validator("keywords", "must_cover", "avoid", "publish_to")
    @classmethod
    def _drop_blanks_and_twins(cls, items: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(" ".join(item.split()) for item in items if item))

    @field_validator("language")
    @classmethod
    def _normalise_language(cls, language: str) -> str:
        return language_tag(language or "en")

    @field_validator("publish_at", mode="before")
    @classmethod
    def _require_moment(cls, typed: Any) -> str:
        if text := str(typed or "").strip():  # TOML and YAML give a date, not its text
            read_moment(text)
        return text

    @model_validator(mode="after")
    def _limit_size(self) -> Self:
        if len(self.model_dump_json().encode()) > MAX_BRIEF_BYTES:
            raise ValueError("the brief is over the limit of 256 KB; shorten it")
        return self

    @property
    def language_name(self) -> str:
        return language_name(self.language)

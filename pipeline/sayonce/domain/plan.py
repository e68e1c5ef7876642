"""The plan, a contract between sections, and the search that led to it."""

from operator import not_
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from sayonce.domain.earlier import Earlier
from sayonce.domain.figure import ArtDirection, Figure
from sayonce.domain.value import Value

SECTION_WORDS = 270
"""What one request writes well."""


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is blank; fill it in or take it out")
    return text


_Said = Annotated[str, AfterValidator(_not_blank)]


class Thought(Value):
    """One node in the tree of thoughts."""

    id: int
    parent: int | None
    kind: Literal["angle", "outline", "points"]
    label: str = ""
    """For points, the heading of the section that they were proposed for."""
    lines: tuple[str, ...]
    """The angle, the outline's headings, or the points."""
    score: float = 0
    """From 0 to 1, worked out in code. It settles tied votes."""
    votes: int | None = None
    """None where there was no ballot."""
    fault: str = ""
    """Why code dropped it, if it did."""
    chosen: bool = False


class Section(Value):
    heading: _Said
    scope: str = ""
    """In one line, what belongs here."""
    points: tuple[_Said, ...] = Field(min_length=1)
    reserve: tuple[str, ...] = ()
    """Further points, made only if the section runs short."""
    covers: tuple[str, ...] = ()
    """The brief's must_cover items that this section owns."""
    words: int = Field(250, gt=0)
    figure: Figure | None = None
    evidence: dict[str, tuple[str, ...]] = Field(default_factory=dict, exclude_if=not_)
    """From a point to the ids of the passages that it rests on."""


class Plan(Value):
    angle: str
    sections: tuple[Section, ...] = Field(min_length=1)
    questions: tuple[str, ...] = ()
    """What the reader wants to know."""
    earlier: tuple[Earlier, ...] = Field((), exclude_if=not_)
    """The articles that the brief nearly duplicates, and what they say."""
    art: ArtDirection | None = None
    """None where no figures have been planned yet."""
    tree: tuple[Thought, ...] = ()

    @model_validator(mode="after")
    def _one_owner_each(self) -> Self:
        for kind, texts in {
            "heading": self.headings,
            "point": [point for section in self.sections for point in section.points],
        }.items():
            seen: set[str] = set()
            for text in texts:
                if (words := " ".join(text.casefold().split())) in seen:
                    raise ValueError(f"the {kind} {text!r} appears twice; keep one")
                seen.add(words)
        return self

    @property
    def headings(self) -> list[str]:
        return [section.heading for section in self.sections]

    def fitted_to(self, words: int) -> Self:
        """The same plan with budgets that keep their proportions and add up to `words`."""
        scale = words / sum(section.words for section in self.sections)
        return self.but(
            sections=tuple(
                section.but(words=max(1, round(section.words * scale))) for section in self.sections
            )
        )


def frame_words(article_words: int) -> int:
    """The budget of the introduction, and again of the conclusion."""
    return min(140, max(40, article_words // 28))


def body_words(article_words: int) -> int:
    return article_words - 2 * frame_words(article_words)

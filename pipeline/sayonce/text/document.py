"""Markdown as blocks with stable ids. Joined, the blocks give back the source byte for byte."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

from sayonce.text.markdown import dialect, is_figure
from sayonce.text.sentences import split_sentences
from sayonce.text.words import count_words, plain

Kind = Literal["front_matter", "heading", "paragraph", "item", "code", "figure", "other"]

_PARSER = dialect(html=True, move_footnotes=False)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


@dataclass(frozen=True)
class Block:
    id: int
    kind: Kind
    """Tables, quotations, footnotes and HTML are "other", and are never edited."""
    text: str
    lead: str = ""
    """What stands before the text: a bullet, a number, heading marks."""
    tail: str = "\n\n"
    level: int = 0

    @property
    def source(self) -> str:
        return self.lead + self.text + self.tail

    @property
    def is_prose(self) -> bool:
        return self.kind in ("paragraph", "item")

    @cached_property
    def words(self) -> int:
        return count_words(plain(self.text)) if self.is_prose else 0


@dataclass(frozen=True)
class Sentence:
    source: str
    block: Block
    section: int

    @property
    def text(self) -> str:
        return plain(self.source)


@dataclass(frozen=True)
class Part:
    """A section of a document. Number 0 is whatever comes before the first one."""

    number: int
    blocks: tuple[Block, ...]
    language: str

    @cached_property
    def sentences(self) -> tuple[Sentence, ...]:
        return tuple(
            Sentence(source, block, self.number)
            for block in self.prose
            for source in split_sentences(block.text, self.language)
        )

    @property
    def heading(self) -> str:
        return plain(self.blocks[0].text) if self.number else ""

    @property
    def words(self) -> int:
        return sum(block.words for block in self.blocks)

    @property
    def prose(self) -> list[Block]:
        return [block for block in self.blocks if block.is_prose]

    @property
    def source(self) -> str:
        return "".join(block.source for block in self.blocks)


@dataclass(frozen=True)
class Document:
    blocks: tuple[Block, ...]
    language: str = "en"
    section_level: int = 2

    @classmethod
    def parse(cls, source: str, language: str = "en", section_level: int | None = None) -> Self:
        blocks = tuple(_read_blocks(source))
        return cls(blocks, language, section_level or _section_level(blocks))

    @cached_property
    def source(self) -> str:
        return "".join(block.source for block in self.blocks)

    @property
    def words(self) -> int:
        """Those in paragraphs and list items."""
        return sum(block.words for block in self.blocks)

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        groups: list[list[Block]] = [[]]
        for block in self.blocks:
            is_title = block.level < self.section_level and len(groups) == 1
            if 0 < block.level <= self.section_level and not is_title:
                groups.append([])
            groups[-1].append(block)
        return tuple(Part(n, tuple(blocks), self.language) for n, blocks in enumerate(groups))

    @cached_property
    def sentences(self) -> tuple[Sentence, ...]:
        return tuple(sentence for part in self.parts for sentence in part.sentences)

    def split(self, block: Block) -> tuple[str, ...]:
        return split_sentences(block.text, self.language)

    def block(self, block_id: int) -> Block:
        return self.blocks[self._places[block_id][0]]

    def index_of(self, block: Block) -> int:
        return self._places[block.id][0]

    def following(self, block: Block) -> Block | None:
        index = self.index_of(block) + 1
        return self.blocks[index] if index < len(self.blocks) else None

    def part_of(self, block_id: int) -> Part:
        return self.parts[self._places[block_id][1]]

    def line_of(self, block: Block, quote: str = "") -> int:
        before = block.lead + block.text[: max(0, block.text.find(quote))]
        return self._places[block.id][2] + before.count("\n")

    def with_blocks(self, blocks: Sequence[Block]) -> Self:
        return replace(self, blocks=tuple(blocks))

    @cached_property
    def _places(self) -> dict[int, tuple[int, int, int]]:
        """Each block's index, section and first line."""
        places: dict[int, tuple[int, int, int]] = {}
        line = 1
        for part in self.parts:
            for block in part.blocks:
                places[block.id] = (len(places), part.number, line)
                line += block.source.count("\n")
        return places


def _section_level(blocks: Sequence[Block]) -> int:
    """The highest level used three times; failing that, the most used."""
    uses = Counter(block.level for block in blocks if block.level)
    return min(uses, key=lambda level: (-min(uses[level], 3), level == 1, level), default=2)


def _read_blocks(source: str) -> Iterator[Block]:
    lines = _LINE.findall(source)
    spans = [*_spans(source), (len(lines), len(lines), "other", "", 0)]
    pieces: list[tuple[int, Kind, str, int]] = []  # where each starts, its kind, content, level
    covered = 0
    for start, end, kind, content, level in spans:
        if start < covered:
            continue
        gap = next((at for at in range(covered, start) if lines[at].strip() or not pieces), None)
        if gap is not None:  # link definitions and empty items have no token
            pieces.append((gap, "other", "", 0))
        pieces.append((start, kind, content, level))
        covered = end
    for number, (start, kind, content, level) in enumerate(pieces[:-1]):
        raw = "".join(lines[start : pieces[number + 1][0]])
        begin, end = 0, len(raw.rstrip())
        if kind in ("paragraph", "item") and not content.strip():  # a no-break space, as a gap
            kind = "other"
        elif content:
            first, last = (content.strip().split("\n")[at].strip() for at in (0, -1))
            begin, end = lines[start].rfind(first), raw.rfind(last) + len(last)
            if not (0 <= begin < end and last in raw):  # the parser altered a tab or a NUL
                kind, begin, end = "other", 0, len(raw.rstrip())
        yield Block(number, kind, raw[begin:end], raw[:begin], raw[end:], level)


def _spans(source: str) -> Iterator[tuple[int, int, Kind, str, int]]:
    tokens = _PARSER.parse(source)
    for index, token in enumerate(tokens):
        if token.map is None:
            continue
        start, end = token.map
        match token.type:
            case "heading_open" if token.level == 0:
                yield start, end, "heading", tokens[index + 1].content, int(token.tag[1])
            case "paragraph_open" if token.level == 0 and is_figure(tokens[index + 1]):
                yield start, end, "figure", "", 0
            case "paragraph_open":
                yield (
                    start,
                    end,
                    "item" if token.level else "paragraph",
                    tokens[index + 1].content,
                    0,
                )
            case "fence" | "code_block":
                yield start, end, "code", "", 0
            case "front_matter":
                yield start, end, "front_matter", "", 0
            case "blockquote_open" | "table_open" | "footnote_reference_open" | "html_block":
                yield start, end, "other", "", 0

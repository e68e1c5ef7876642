"""Restated share, measured with nothing that the product uses to find repeats.

It is the share of body sentences (six words or more, the last section aside) whose cosine
similarity to a sentence of an earlier section is 0.80 or more, by all-mpnet-base-v2.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import pysbd
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

THRESHOLD = 0.80
COVERED = 0.50
PARSER = MarkdownIt().enable("table").use(front_matter_plugin).use(footnote_plugin)


@dataclass(frozen=True)
class Measure:
    words: int
    headings: list[str]
    sentences: int
    restated: list[str]

    @property
    def share(self) -> float:
        return len(self.restated) / max(1, self.sentences)


@cache
def model():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer("sentence-transformers/all-mpnet-base-v2", device="cpu")


def read(markdown: str) -> tuple[list[list[str]], list[str]]:
    """Each section's paragraphs, split at the highest heading level used three times."""
    tokens = PARSER.parse(markdown)
    uses = Counter(token.tag for token in tokens if token.type == "heading_open")
    level = min((tag for tag in uses if uses[tag] >= 3), default="h2")
    sections, headings = [[]], []
    for opener, token in pairwise(tokens):
        if token.type == "footnote_block_open":
            break
        text = "".join(
            child.content or " " * ("break" in child.type)
            for child in token.children or []
            if child.type != "image"
        )
        if opener.type == "heading_open":
            headings.append(text)
            if opener.tag == level:
                sections.append([])
        elif opener.type == "paragraph_open":
            sections[-1].append(text)
    return sections, headings


def body_sentences(sections: list[list[str]]) -> list[tuple[int, str]]:
    split = pysbd.Segmenter(language="en").segment
    return [
        (number, sentence.strip())
        for number, paragraphs in enumerate(sections[:-1])
        for paragraph in paragraphs
        for sentence in split(paragraph)
        if len(sentence.split()) >= 6
    ]


def measure(markdown: str) -> Measure:
    sections, headings = read(markdown)
    sentences = body_sentences(sections)
    vectors = model().encode([text for _, text in sentences], normalize_embeddings=True)
    numbers = [number for number, _ in sentences]
    restated = [
        text
        for (number, text), vector in zip(sentences, vectors, strict=True)
        if (vectors[: numbers.index(number)] @ vector).max(initial=0) >= THRESHOLD
    ]
    words = sum(len(paragraph.split()) for section in sections for paragraph in section)
    return Measure(words, headings, len(sentences), restated)


def uncovered(subjects, markdown: str) -> list[str]:
    """The subjects that no sentence or pair of sentences comes near. Headings do not count."""
    texts = [text for _, text in body_sentences(read(markdown)[0])]
    texts += [" ".join(pair) for pair in pairwise(texts)]
    vectors = model().encode(texts, normalize_embeddings=True)
    return [
        subject
        for subject in subjects
        if (vectors @ model().encode(subject, normalize_embeddings=True)).max() < COVERED
    ]

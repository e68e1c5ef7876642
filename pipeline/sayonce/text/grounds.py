"""The evidence for one article, as planning, drafting and editing each need it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sayonce.domain.brief import Brief
from sayonce.domain.evidence import Dossier, Passage
from sayonce.text.document import Document
from sayonce.text.entailment import Entailer
from sayonce.text.meaning import Embedder
from sayonce.text.retrieval import Index
from sayonce.text.sentences import is_whole, leans_back, split_sentences
from sayonce.text.support import Support
from sayonce.text.themes import Themes
from sayonce.text.words import count_words

Fill = Callable[[str], tuple[str, tuple[Passage, ...]]]
"""Works out the calculations that a text marks, and gives a passage for each."""

_ON_THE_POINT = 0.45
_SAME_BEYOND_THE_TOPIC = 0.62
_RETOLD = 1.25  # words of prose for a word of evidence
_FRAME_WORDS = 80


@dataclass(frozen=True)
class Grounds:
    dossier: Dossier
    brief: Brief
    embedder: Embedder
    entailer: Entailer | None
    votes: int
    fill: Fill
    given: str = ""
    """More that the user answers for, beside the brief."""
    calculated: dict[str, tuple[Passage, ...]] = field(default_factory=dict)
    """For each sentence that `worked_out` filled in, its calculations."""

    @property
    def binding(self) -> bool:
        return self.dossier.binding

    @cached_property
    def index(self) -> Index:
        return Index(self.dossier.passages, self.embedder)

    @cached_property
    def themes(self) -> Themes:
        return Themes(self.index, self.embedder)

    @cached_property
    def support(self) -> Support:
        brief = self.brief
        given = [brief.topic, brief.audience, brief.notes, *brief.must_cover, *brief.keywords]
        return Support(
            self.index,
            self.embedder.is_english,
            self.entailer,
            "\n".join([*given, self.given]),
        )

    @cached_property
    def words(self) -> int:
        """The length to aim at: the brief's, or as much of it as the sources can fill."""
        evidence = sum(count_words(passage.text) for passage in self.dossier.passages)
        most = round(evidence * _RETOLD) + 2 * _FRAME_WORDS
        return min(self.brief.words, most) if self.binding else self.brief.words

    def passages(self, ids: Iterable[str]) -> list[Passage]:
        """A person may have taken some out of research.json."""
        return [self._by_id[key] for key in ids if key in self._by_id]

    def about(self, point: str, count: int = 2) -> list[Passage]:
        return self.index.search(point, count, _ON_THE_POINT)

    def repeats(self, sentence: str, earlier: Sequence[str], least: float = 0) -> bool:
        """Whether it says what one of those does that are at `least` so similar to it.

        Facts from the same sources all name the topic, which is enough to make them look alike.
        """
        similarities = self.embedder.similarities([sentence], earlier)[0]
        alike = [text for text, score in zip(earlier, similarities, strict=True) if score >= least]
        if any(sentence.casefold() == text.casefold() for text in alike):
            return True
        if not alike or self.support.specifics(sentence).beyond(" ".join(alike)).exact:
            return False
        within = self.embedder.similarities_within(self.brief.topic, [sentence], alike)
        return bool(within.max() >= _SAME_BEYOND_THE_TOPIC)

    def gist(self, passage: Passage) -> str:
        """The one sentence that best stands for a passage."""
        lines = passage.text.splitlines()
        sentences = [s for line in lines for s in split_sentences(line, self.brief.language)]
        fit = [s for s in sentences if is_whole(s) and not leans_back(s) and count_words(s) >= 6]
        if not fit:
            return f"{passage.origin}: {' '.join(passage.text.split()[:40])}"
        return fit[self.embedder.similarities([passage.text], fit).argmax()]

    def worked_out(self, markdown: str) -> str:
        filled, results = self.fill(markdown)
        for sentence in Document.parse(filled, self.brief.language).sentences if results else ():
            if sentence.source not in markdown:
                self.calculated[sentence.text] = tuple(
                    result for result in results if result.text.split(" = ")[-1] in sentence.text
                )
        return filled

    @cached_property
    def _by_id(self) -> dict[str, Passage]:
        return {passage.id: passage for passage in self.dossier.passages}

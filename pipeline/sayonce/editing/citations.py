"""The footnotes that a written article has, for when one of its sections is revised."""

from dataclasses import dataclass
from typing import Self

from sayonce.domain.evidence import Claim, Passage
from sayonce.text.document import Document, Part
from sayonce.text.footnotes import definitions, labels_in, reference
from sayonce.text.grounds import Grounds


@dataclass(frozen=True)
class Citations:
    ours: dict[str, list[Passage]]
    """From a label to the passages of its place. Any other footnote is a person's."""

    @classmethod
    def of(cls, document: Document, grounds: Grounds | None) -> Self:
        places: dict[str, list[Passage]] = {}
        for passage in grounds.index.passages if grounds else ():
            places.setdefault(reference(passage), []).append(passage)
        labelled = definitions(document).items()
        return cls({label: places[text] for label, text in labelled if text in places})

    def theirs(self, markdown: str) -> set[str]:
        return set(labels_in(markdown)) - set(self.ours)

    def standing(self, part: Part) -> dict[str, Claim]:
        """A sentence that comes through unchanged keeps its footnotes, and is not judged again."""
        claims = {}
        for sentence in part.sentences:
            cited = [self.ours[name][0] for name in labels_in(sentence.source) if name in self.ours]
            claims[sentence.text] = Claim(
                text=sentence.text, passages=tuple(cited), supported=bool(cited)
            )
        return claims

    def vouched_for(self, part: Part) -> str:
        """The sentences that cite none of ours. Their figures may be a person's own."""
        return "\n".join(text for text, claim in self.standing(part).items() if not claim.supported)

"""A planned point, or an item that the brief must cover, that the article leaves out."""

from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject
from sayonce.text.coverage import makes_point, uncovered

NAME = "missing-point"

_MADE_ELSEWHERE = 0.65
_SAME_CLAIM = 0.7


def check(subject: Subject) -> Iterator[Finding]:
    embedder, planned = subject.embedder, list(subject.planned())
    everything = [sentence.text for _, part in planned for sentence in part.sentences]
    refused = [claim.text for claim in subject.claims.values() if not claim.supported]
    required = subject.brief.must_cover if subject.brief else ()
    owners = embedder.similarities(required, [section.heading for section, _ in planned])
    for index, (section, part) in enumerate(planned):
        said = [sentence.text for sentence in part.sentences]
        # Owners are worked out afresh, since a person may have changed the plan.
        gaps = {
            facet: True
            for item, row in zip(required, owners, strict=True)
            if row.argmax() == index
            for facet in uncovered(item, said, embedder)
        }
        for point in section.points:
            elsewhere = embedder.closest(point, everything) >= _MADE_ELSEWHERE
            groundless = embedder.closest(point, refused) >= _SAME_CLAIM
            if not (elsewhere or groundless or makes_point(point, said, embedder)):
                gaps.setdefault(point, not said)
        for gap, serious in gaps.items():
            yield subject.finding(
                NAME,
                part.blocks[0],
                f"leaves out “{gap}”",
                serious=serious,
                remedy="add",
                replacement=gap,
            )

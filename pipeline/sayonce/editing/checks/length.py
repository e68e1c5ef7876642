"""An article that is off the length that its brief asks for."""

from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject

NAME = "length"

_AIM = 0.05
_PROMISE = 0.10
_SURPLUS = 0.03
_PARAGRAPH_WORDS = 80
_FEWEST_WORDS_TO_ADD = 15


def check(subject: Subject) -> Iterator[Finding]:
    if not (subject.brief and subject.plan):
        return
    words, target = subject.words, (subject.grounds or subject.brief).words
    missing = target - words
    serious = abs(missing) > target * _PROMISE
    shortest_first = sorted(subject.planned(), key=lambda pair: pair[1].words - pair[0].words)
    if words > subject.brief.words * (1 + _PROMISE):
        heading = shortest_first[-1][1].blocks[0]
        message = f"the article has {words} words, and {subject.brief.words} were asked for"
        yield subject.finding(NAME, heading, message, serious=True)
    serious = serious and not subject.grounds  # there, thin-evidence names the cause
    if missing <= target * _AIM:
        return
    # Some new text is cut in its turn, and the shortest section may have nothing left to say.
    missing += round(target * _SURPLUS)
    most = max(_PARAGRAPH_WORDS, missing // len(shortest_first))
    for section, part in shortest_first:
        if missing < _FEWEST_WORDS_TO_ADD:
            break
        share = min(missing, most, max(section.words - part.words, most * 3 // 4))
        missing -= share
        message = f"needs about {share} more words: the article has {words} of {target}"
        yield subject.finding(
            NAME, part.blocks[0], message, serious=serious, remedy="add", words=share
        )

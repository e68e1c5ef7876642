"""A main keyword that is missing where searchers look, or is overused."""

from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.domain.search_limits import KEYWORD_DENSITY
from sayonce.editing.subject import Subject
from sayonce.text.words import plain, share_mentioned, term_pattern

NAME = "keyword"


def check(subject: Subject) -> Iterator[Finding]:
    document = subject.document
    if not (subject.keywords and document.sentences):
        return
    keyword, opener = subject.keywords[0], document.sentences[0]
    if subject.title and share_mentioned(keyword, subject.title) < 1:
        message = f"the title lacks the keyword “{keyword}”"
        yield subject.finding(NAME, document.blocks[0], message, subject.title)
    introduction = " ".join(plain(block.text) for block in document.parts[opener.section].prose)
    if share_mentioned(keyword, introduction) < 1:
        message = f"the introduction lacks the keyword “{keyword}”"
        yield subject.finding(NAME, opener, message, remedy="rewrite" if subject.plan else "none")
    pattern = term_pattern(keyword)
    uses = [s for s in document.sentences for _ in pattern.finditer(s.text)]
    if len(uses) > max(3, document.words * KEYWORD_DENSITY):
        message = f"the keyword “{keyword}” is used {len(uses)} times in {document.words} words"
        yield subject.finding(NAME, uses[-1], message)

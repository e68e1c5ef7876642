"""A link that did not come from the brief. A person's post is trusted with its own."""

import re
from collections.abc import Iterator

from sayonce.domain.finding import Finding
from sayonce.editing.subject import Subject
from sayonce.text.sentences import ADDRESS, CODE

NAME = "invented-link"

_LINK = re.compile(
    rf"{CODE}|(?P<image>!?)\[(?P<anchor>[^\[\]]*)\]\(<?(?P<target>(?:[^()\s>]|\([^()]*\))*)[^()]*\)"
    rf"|(?P<bare>{ADDRESS})"
)


def check(subject: Subject) -> Iterator[Finding]:
    if not subject.brief:
        return
    given = set(re.findall(ADDRESS, " ".join(_texts(subject))))
    for sentence in subject.document.sentences:
        for link in _LINK.finditer(sentence.source):
            address = link["target"] or link["bare"]
            if not address or address in given:
                continue
            message = f"links to {address}, which is not in the brief"
            if link["bare"] or link["image"]:
                yield subject.finding(NAME, sentence, message, serious=True, remedy="cut")
            else:
                unlinked = {"remedy": "replace", "replacement": link["anchor"]}
                yield subject.finding(NAME, sentence, message, link[0], serious=True, **unlinked)
    for block in subject.document.blocks:  # tables and quotations are not patched, only reported
        addresses = set(re.findall(ADDRESS, block.text)) if block.kind == "other" else set()
        for address in sorted(addresses - given):
            message = f"links to {address}, which is not in the brief"
            yield subject.finding(NAME, block, message, address, serious=True)


def _texts(subject: Subject) -> list[str]:
    brief = subject.brief
    retrieved = (
        [passage.url for passage in subject.grounds.index.passages] if subject.grounds else []
    )
    return [brief.topic, brief.notes, *brief.must_cover, *retrieved] if brief else []

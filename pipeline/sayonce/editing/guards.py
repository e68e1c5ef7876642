"""What a patch may not do. Each answer is a lesson for the retry, or empty if all is well."""

import re

from sayonce.domain.finding import Patch
from sayonce.editing.checks import invented_link, joins, keyword
from sayonce.editing.subject import Subject
from sayonce.text.document import Block, Document
from sayonce.text.sentences import ADDRESS, CODE, is_balanced, is_whole
from sayonce.text.words import count_words, plain, stems

_REFERENCE = re.compile(
    rf"\[\^[^\]\s]+\]|\]\([^()]*\)|\]\[[^\[\]]*\]|{ADDRESS}|\{{[{{%].*?[}}%]\}}"
)
_CODE = re.compile(CODE)
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_NAME = re.compile(r"(?<=[a-z,;] )[A-Z]\w+")
_BULLET = re.compile(r"\s*[-*+]\s+")
_SAME_MEANING = 0.7
_NEW_WORDS = 0.35


def cut_fault(subject: Subject, patch: Patch) -> str:
    document = subject.document
    block = document.block(patch.finding.block)
    if not is_balanced(patch.old):
        return "Keep the emphasis and quotation marks that run on into the next sentence."
    if patch.old.endswith(":") and patch.finding.check != "chat-leftover":
        return "Keep a lead-in to the list or code that follows."
    if patch.finding.check != invented_link.NAME:
        for token in (*_found(_REFERENCE, patch.old), *_found(_CODE, patch.old)):
            if document.source.count(token) == patch.old.count(token):
                return f"Keep {token}, which appears nowhere else."
    if patch.old == block.text and not can_remove(document, block):
        return "Shorten it instead: the list item or section needs some text."
    return ""


def can_remove(document: Document, block: Block) -> bool:
    following = document.following(block)
    if block.kind == "item":  # a numbered step, or an item with things beneath it, has to stay
        nested = following and _indent(following) > _indent(block)
        return bool(_BULLET.fullmatch(block.lead)) and not nested
    index = document.index_of(block)
    heading_level = document.blocks[index - 1].level if index else 0
    return not (heading_level and (following is None or 0 < following.level <= heading_level))


def form_fault(subject: Subject, patch: Patch) -> str:
    """Whether the new text can take the place of the old, whatever it says."""
    old, new, block = patch.old, patch.new, subject.document.block(patch.finding.block)
    if new == old:
        return "Change the sentence; it came back as it was."
    kinds = [parsed.kind for parsed in Document.parse(new).blocks]
    if kinds != ["paragraph"] or not is_balanced(new) or ("<" in new and "<" not in old):
        return "Reply with plain sentences only."
    if block.is_prose and (is_whole(old), old.endswith(":")) != (is_whole(new), new.endswith(":")):
        return "End it with the same punctuation as the original."
    for pattern in (_REFERENCE, _CODE):
        if changed := _found(pattern, old) ^ _found(pattern, new):
            return f"Keep every link, footnote and code span exactly, and add none: {min(changed)}"
    return ""


def rewrite_fault(subject: Subject, patch: Patch, meaning: str) -> str:
    """`meaning` is the part of the old text that the new one must still say."""
    old, new, check = patch.old, patch.new, patch.finding.check
    block = subject.document.block(patch.finding.block)
    if fault := form_fault(subject, patch):
        return fault
    if not 0.5 * count_words(meaning) <= count_words(new) <= 1.3 * count_words(old) + 6:
        return f"Keep to about {count_words(meaning)} words."
    # A join may borrow from the rest of the article; nothing else may go beyond the sentence.
    borrows = check in (joins.NAME, keyword.NAME)
    source = " ".join([subject.document.source, *subject.keywords]) if borrows else block.text
    names = _found(_NAME, new) if subject.embedder.is_english else set()
    if added := {name for name in names if name not in source} | (
        _found(_FIGURE, new) - _found(_FIGURE, source)
    ):
        return f"Add no name or figure: {min(added)} is not in the original."
    if not borrows and (lost := _found(_FIGURE, meaning) - _found(_FIGURE, new)):
        return f"Keep the figure {min(lost)}."
    if len(stems(new) - stems(source)) > max(2, _NEW_WORDS * len(stems(new))):
        return "Say only what the original says, in mostly its words."
    if subject.embedder.closest(plain(new), [plain(meaning)]) < _SAME_MEANING - 0.2 * borrows:
        return "Keep the original's meaning."
    return ""


def _found(pattern: re.Pattern[str], text: str) -> set[str]:
    return {match[0] for match in pattern.finditer(text)}


def _indent(block: Block) -> int:
    return len(block.source) - len(block.source.lstrip(" \t"))

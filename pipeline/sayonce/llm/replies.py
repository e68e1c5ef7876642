"""Reads lists, lines, choices and prose out of what models really send."""

import re
from dataclasses import replace
from itertools import dropwhile

from pydantic_core import from_json

from sayonce.llm.backend import Reply
from sayonce.llm.gateway import UnusableReplyError
from sayonce.text.document import Block, Document
from sayonce.text.sentences import is_whole
from sayonce.text.tells import CHAT_LEFTOVER
from sayonce.text.words import plain, words_of

_LIST_ITEM = re.compile(r"(\s*)(?:#+\s*)?(?:\*\*)?(?:\d+(?:\.(?!\d)|[)、])|[-*•](?=\s))\s*(.+)")
_RARER_ITEM = re.compile(r"(\s*)(?:\(\d+\)|\d\d?:|[a-zA-Z]\)|[IVX]+\.|[+–]|#+)\s+(.+)")
_WRAPPING_FENCE = re.compile(r"```(?:markdown|md|text|json)?[ \t]*\n(.*?)(?:\n```)?", re.DOTALL)
_QUOTED = re.compile(r'["“]([^"“”]*)(?:["”]\.?)?')  # it may be stopped before it closes
_LABEL = re.compile(r"(?:title|heading|description|angle|scope|answer|paragraph)\s*\d*:\s*", re.I)
_PREAMBLE = re.compile(r"(?:here(?:['’]s| is| are)|sure|certainly|of course)\b[^.\n]*:\s*$", re.I)


def read_list(reply: Reply) -> list[str]:
    """The top-level items of a list, without an item that was cut off."""
    text = _unwrapped(reply.text)
    lines = text.splitlines()[: -1 if reply.cut_off else None]
    items = _json_strings(text, reply.cut_off) or _marked_items(lines)
    if not items and len(lines) > 2:
        items = [line for line in lines if not _is_chat(line)]
    if not (items := [item for item in map(_bare, items) if any(map(str.isalpha, item))]):
        raise UnusableReplyError("it held no list")
    return items


def read_line(reply: Reply) -> str:
    """The first line that says something, as plain text."""
    if not (line := _bare(read_sentence(reply))):
        raise UnusableReplyError("it held no words")
    return line


def read_sentence(reply: Reply) -> str:
    """The first line that says something, with its Markdown."""
    text = _unwrapped(reply.text)
    lines = _json_strings(text) or text.splitlines()[: -1 if reply.cut_off else None]
    for line in lines:
        if any(map(str.isalpha, line)) and not _is_chat(line):
            return _unquoted(
                _LABEL.sub("", line.strip(), 1) if _LABEL.match(line) else line.strip()
            )
    raise UnusableReplyError("it was cut off" if reply.cut_off else "it was empty")


def read_choice(reply: Reply, letters: str) -> int:
    # "A good outline..." is not a vote for A.
    chosen = re.search(rf"\b(?!A [a-z]+(?<! is)\b)[{letters}]\b", reply.text)
    if chosen is None:
        raise UnusableReplyError("it named no option")
    return letters.index(chosen[0])


def read_yes(reply: Reply) -> bool:
    if (word := re.search(r"\b(yes|no)\b", reply.text, re.IGNORECASE)) is None:
        raise UnusableReplyError("it said neither yes nor no")
    return word[1].lower() == "yes"


def read_prose(reply: Reply, language: str, within: str = "") -> str:
    """Markdown fit for a section: no heading of its own, no chat, no half sentence.

    A piece from `within` the section of that heading may open with a subheading.
    """
    text = _unwrapped(reply.text)
    document = Document.parse("\n\n".join(_json_strings(text)) or text, language)
    blocks = [block for block in document.blocks if block.kind != "front_matter"]

    def is_unwanted(opening: Block) -> bool:
        if opening.kind == "heading":
            return not within or words_of(opening.text) == words_of(within)
        return opening.is_prose and bool(_PREAMBLE.match(opening.text))

    blocks = list(dropwhile(is_unwanted, blocks))
    blocks = [tidied for block in blocks if (tidied := _tidied(block, document))]
    cut_off = reply.cut_off
    while blocks and (ending := _as_ending(blocks[-1], document, cut_off)) != blocks[-1]:
        blocks[-1:] = [ending] if ending else []
        cut_off = False
    if not any(block.is_prose for block in blocks):
        raise UnusableReplyError("it held no whole sentence")
    return document.with_blocks(blocks).source.strip()


def _marked_items(lines: list[str]) -> list[str]:
    marked, rarer = (
        [match for line in lines if (match := mark.fullmatch(line))]
        for mark in (_LIST_ITEM, _RARER_ITEM)
    )
    if len(rarer) > 1 and not (marked and len(marked[0][1]) <= len(rarer[0][1])):
        marked = rarer
    if not marked:
        return []
    # A reply comes stripped, so the first item of an indented list has lost its indent.
    peers = [len(match[1]) for match in marked[1:] if _style(match) == _style(marked[0])]
    top = max(len(marked[0][1]), min(peers, default=0))
    return [match[2] for match in marked if len(match[1]) <= top]


def _style(item: re.Match[str]) -> str:
    """What stands before its text, less the count."""
    return re.sub(r"[\w\s]", "", item[0][: item.start(2)])


def _tidied(block: Block, document: Document) -> Block | None:
    if block.kind == "heading":  # only the plan makes sections
        return Block(block.id, "heading", block.text, "### ", level=3)
    if re.fullmatch(r"[-*_ ]{3,}", block.text):
        return None
    if block.kind != "paragraph":
        return block
    block = replace(block, text=_unquoted(block.text))
    sentences = document.split(block)
    kept = [sentence for sentence in sentences if not CHAT_LEFTOVER.search(sentence)]
    if len(kept) == len(sentences):
        return block
    return replace(block, text=" ".join(kept)) if kept else None


def _as_ending(block: Block, document: Document, cut_off: bool) -> Block | None:
    """As much of a block as a text may end on."""
    if block.kind == "paragraph":
        sentences = document.split(block)
        if sentences and is_whole(sentences[-1]):
            return block
        return replace(block, text=" ".join(sentences[:-1])) if len(sentences) > 1 else None
    if block.kind == "code" and (fence := re.match(r"\s*(`{3,}|~{3,})", block.text)):
        return block if block.text[fence.end() :].endswith(fence[1]) else None
    return None if block.kind == "heading" or (cut_off and not is_whole(block.text)) else block


def _is_chat(line: str) -> bool:
    return bool(_PREAMBLE.match(line.strip()) or CHAT_LEFTOVER.search(line))


def _unwrapped(text: str) -> str:
    text = text.replace("\r\n", "\n").strip()
    fenced = _WRAPPING_FENCE.fullmatch(text)
    return fenced[1] if fenced else text


def _unquoted(text: str) -> str:
    return quoted[1] if (quoted := _QUOTED.fullmatch(text)) else text


def _bare(text: str) -> str:
    # Escaped first, or a tag that the text is about would vanish as markup.
    bare = plain(text.lstrip("# ").replace("<", r"\<")).replace(r"\<", "<").replace("**", "")
    return _unquoted(bare[label.end() :] if (label := _LABEL.match(bare)) else bare).strip()


def _json_strings(text: str, cut_off: bool = False) -> list[str]:
    """The strings in a reply that came as JSON, though none was asked for."""

    def strings(value: object) -> list[str]:
        if isinstance(value, dict | list):
            members = value.values() if isinstance(value, dict) else value
            return [text for member in members for text in strings(member)]
        return [value] if isinstance(value, str) else []

    try:
        return strings(from_json(text, allow_partial=cut_off and text.startswith(("[", "{"))))
    except ValueError:
        return []

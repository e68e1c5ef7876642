"""Turns what a vision model saw into one useful sentence."""

import re
from functools import partial

from sayonce.domain.figure import MAX_ALT
from sayonce.domain.language import is_english, language_name
from sayonce.llm.backend import Reply
from sayonce.llm.gateway import Gateway, Shape, UnusableReplyError
from sayonce.llm.replies import read_line
from sayonce.text.sentences import split_sentences
from sayonce.text.words import capitalised, share_mentioned

_PICTURE = r"(?:image|picture|photo|photograph)"
_LEAD_IN = re.compile(
    rf"""(?:
        alt(?:\ text)?:
        | (?:in|on)\ (?:this|the)\ (?:[\w-]+\ ){{0,4}}?{_PICTURE},?
        | in\ the\ (?:foreground|front|cent[er]+|middle)(?:,|(?=\ (?:there|we|i)\b))
        | (?:we|i|you)\ can\ see | there\ (?:is|are) | (?:this|it|here)\ is
        | (?:this|the)\ {_PICTURE}\ (?:shows|depicts|features|displays|contains|consists\ of|is)
        | (?:an?\ |the\ )?{_PICTURE}\ (?:of|showing)
    )\s+""",
    re.IGNORECASE | re.VERBOSE,
)
# "A black and white photo of a pier" keeps its kind, and loses only the phrase.
_PICTURE_OF = re.compile(rf"\b{_PICTURE} of\b", re.IGNORECASE)
_MEDIUM_ONLY = re.compile(rf"(?:[\w-]+ ){{0,4}}{_PICTURE}\.?", re.IGNORECASE)
_CLAUSE = re.compile(r"[,;，、]|\s(?=(?:and|with|while|which|that)\s)")
_FAITHFUL = 0.6


def tidied(seen: str, language: str = "en") -> str:
    """Its first sentence with a subject, less the words that only say that it is a picture."""
    sentences = [_without_lead_in(s) for s in split_sentences(" ".join(seen.split()), language)]
    first = min(sentences, key=lambda sentence: bool(_MEDIUM_ONLY.fullmatch(sentence)), default="")
    return _ended(capitalised(_PICTURE_OF.sub("view of", first)))


def names_a_subject(seen: str) -> bool:
    return not _MEDIUM_ONLY.fullmatch(tidied(seen))


def _without_lead_in(sentence: str) -> str:
    while lead_in := _LEAD_IN.match(sentence):
        sentence = sentence[lead_in.end() :]
    return sentence


async def shape_alt(
    gateway: Gateway, step: str, seen: str, context: str, language: str
) -> str | None:
    """None if the language model gives nothing that holds. It is never shown a picture's prompt."""
    task = gateway.user(
        "alt_text", seen=tidied(seen), context=context, language=language_name(language)
    )
    shape = Shape(160, temperature=0.3, stop=("\n",), enough_words=6)
    read = partial(_read_alt, seen=seen, language=language)
    return await gateway.try_ask(step, task, shape=shape, read=read, attempts=2)


def _read_alt(reply: Reply, seen: str, language: str) -> str:
    alt = tidied(read_line(reply), language)
    if is_english(language):
        # The context may name what was seen, but may not take its place.
        if share_mentioned(tidied(seen), alt) < _FAITHFUL:
            raise UnusableReplyError("it strays from what is in the picture")
    elif not alt or share_mentioned(alt, seen) > _FAITHFUL:
        raise UnusableReplyError("it is still in English")
    return alt


def _ended(sentence: str) -> str:
    """Within the limit: cut at a clause if there is one late enough, and else at a word."""
    if len(sentence) >= MAX_ALT:
        head = sentence[: MAX_ALT - 1]
        ends = [clause.start() for clause in _CLAUSE.finditer(head)]
        late = [end for end in (head.rfind(" "), *ends[-1:]) if end > MAX_ALT // 3]
        sentence = head[: late[-1] if late else None].rstrip(" ,;:")
    return f"{sentence}." if sentence[-1:].isalnum() else sentence

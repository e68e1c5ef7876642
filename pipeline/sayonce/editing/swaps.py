"""Swaps one phrase for another inside a sentence, outside its code and links."""

import re

from sayonce.text.sentences import masked
from sayonce.text.words import capitalised

_ARTICLE = re.compile(r"\b([Aa])n? $")
_VOWEL_SOUND = re.compile(r"(?!uni|us[eua]|eu|one\b)[aeiou]|hour|honest", re.IGNORECASE)


def swapped(text: str, pattern: re.Pattern[str], substitute: str) -> str:
    for match in reversed(list(pattern.finditer(masked(text)))):
        before, after = text[: match.start()], substitute + text[match.end() :]
        if match[0][0].isupper() and not any(map(str.isalnum, before)):
            after = after if substitute[1:] != substitute[1:].lower() else capitalised(after)
        before = _ARTICLE.sub(r"\1n " if _VOWEL_SOUND.match(after) else r"\1 ", before)
        text = before + after
    return text

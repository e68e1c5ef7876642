"""Word-level differences between two texts."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

# Chinese and Japanese have no spaces, so there each character counts as a word.
_TOKEN = re.compile(r"[^\W\u3040-\u30ff\u3400-\u9fff]+(?:['’]\w+)?|\s+|.")
# A space or a stray "the" between two changes would only chop them into confetti.
_SHORTEST_COMMON_RUN = 6


class Span(NamedTuple):
    """A stretch of both texts. Where they agree, `old` equals `new`."""

    old: str
    new: str


def word_diff(old: str, new: str) -> list[Span]:
    old_tokens, new_tokens = _TOKEN.findall(old), _TOKEN.findall(new)
    opcodes = SequenceMatcher(None, old_tokens, new_tokens, autojunk=False).get_opcodes()
    spans: list[Span] = []
    changing = False
    for index, (action, old_from, old_to, new_from, new_to) in enumerate(opcodes):
        span = Span("".join(old_tokens[old_from:old_to]), "".join(new_tokens[new_from:new_to]))
        stray = 0 < index < len(opcodes) - 1 and len(span.old) < _SHORTEST_COMMON_RUN
        changed = action != "equal" or stray
        if changed and changing:
            last = spans.pop()
            span = Span(last.old + span.old, last.new + span.new)
        spans.append(span)
        changing = changed
    return spans

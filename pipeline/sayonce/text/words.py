"""Words: counting them, and finding a phrase among them."""

import re
from functools import lru_cache

from sayonce.text.markdown import dialect

_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f]{1,2}")
_WORD = re.compile(r"\w+(?:['’]\w+)?")
_PARSER = dialect(html=True)
_FOOTNOTE_MARK = re.compile(r"\[\^[^\]\s]+\]")
_FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about an and are as at be by can do does for from has have how i if in into is it its
        of on or so than that the their them then there these they this to up vs was we what when
        where which who why will with you your""",
    )
)


@lru_cache(maxsize=50_000)
def plain(markdown: str) -> str:
    """Inline Markdown as a reader sees it."""
    tokens = _PARSER.parseInline(_FOOTNOTE_MARK.sub("", markdown))[0].children or []
    shown = {"text", "code_inline"}
    return " ".join(
        "".join(
            token.content if token.type in shown else " " * token.type.endswith("break")
            for token in tokens
        ).split()
    )


def count_words(text: str) -> int:
    """In scripts written without spaces, two characters count as a word."""
    return sum(any(map(str.isalnum, piece)) for piece in _UNSPACED.sub(" x ", text).split())


def words_of(text: str) -> list[str]:
    return _WORD.findall(_UNSPACED.sub(r" \g<0> ", text).casefold())


def stems(text: str) -> set[str]:
    """Its content words, cut short enough that most inflections of one word agree."""
    return set(stems_in_order(text))


def stems_in_order(text: str) -> list[str]:
    return [_stem(word) for word in words_of(text) if word not in _FUNCTION_WORDS]


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    return re.sub(r"(?<=\w\w)(ies|ing|ed|es|e|s|y)$", "", word)[:6]


def share_mentioned(phrase: str, text: str) -> float:
    """How much of the phrase's content the text has, in any order."""
    wanted = stems(phrase)
    return len(wanted & stems(text)) / len(wanted) if wanted else 0


def term_pattern(term: str) -> re.Pattern[str]:
    """Matches the term as whole words, in any letter case."""
    body = r"\s+".join(map(re.escape, term.split()))
    return re.compile(body if _UNSPACED.search(term) else rf"(?<!\w){body}(?!\w)", re.IGNORECASE)


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def escaped(text: str) -> str:
    """Plain text as one line of Markdown that reads the same."""
    return re.sub(r"[\\`*\[\]]|(?<!\w)_|_(?!\w)|(?<= )#+$", r"\\\g<0>", " ".join(text.split()))

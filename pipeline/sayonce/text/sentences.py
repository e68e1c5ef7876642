"""Splits Markdown prose into sentences that are exact pieces of their source."""

import re
import warnings
from functools import lru_cache

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # pysbd's source has invalid escapes
    import pysbd
    from pysbd.languages import LANGUAGE_CODES

CODE = r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)"
ADDRESS = r"https?://[^\s<>)]*[^\s<>).,;:!?]"
_LINK = r"!?\[[^\[\]]*\](?:\([^()]*(?:\([^()]*\)[^()]*)*\)|\[[^\[\]^]*\])"
_OPAQUE = re.compile(rf"{CODE}|{_LINK}|{ADDRESS}|<[^<>\s][^<>]*>|\{{[{{%].*?[}}%]\}}", re.DOTALL)
_TRAILING_MARKS = re.compile(r"(?<=[.!?。])(?:\[\^[^\]\s]+\]|[*_]+(?!\S))+")
_ENDED = re.compile(r"[.!?…。！？؟।][\"'”’»“)\]*_`]*(?:\[\^[^\]\s]+\])*$")
_LEANS_BACK = re.compile(
    r"""\W*(?:this|these|that|those|it|its|they|their|he|she|such|however|but|instead|otherwise
    |also|additionally|similarly|then|for\ (?:example|instance)|as\ a\ result|therefore|so
    |dies\w*|dadurch|deshalb|cela|ceci|ces|cette|esto|est[oa]s|esta|isso)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def masked(markdown: str) -> str:
    """The text at the same length, with code, links and tags blotted out."""
    return _OPAQUE.sub(lambda match: "X" * len(match[0]), markdown)


@lru_cache(maxsize=20_000)
def split_sentences(markdown: str, language: str = "en") -> tuple[str, ...]:
    text = re.sub(r"\s", " ", masked(markdown))
    text = _TRAILING_MARKS.sub(lambda match: " " * len(match[0]), text)
    code = language.partition("-")[0]
    segmenter = pysbd.Segmenter(code if code in LANGUAGE_CODES else "en")
    # Only the starts are taken from pysbd, so text that it drops or alters is never lost.
    starts, position = [0], 0
    for sentence in map(str.strip, segmenter.processor(text).process() if text.strip() else []):
        if (start := text.find(sentence, position)) >= 0:
            starts.append(start)
            position = start + len(sentence)
    ends = [*starts[1:], len(text)]
    pieces = (markdown[start:end].strip() for start, end in zip(starts, ends, strict=True))
    return tuple(filter(None, pieces))


def is_whole(sentence: str) -> bool:
    return bool(_ENDED.search(sentence))


def is_balanced(markdown: str) -> bool:
    """Whether every emphasis, bracket and quotation that opens in it also closes in it."""
    text = re.sub(r"(?<=[^\W_])_(?=[^\W_])", "", masked(markdown))
    paired = all(text.count(left) == text.count(right) for left, right in ("()", "[]", "«»"))
    marks = [text.count(mark) for mark in ("*", "**", "_", "`", '"')]
    return paired and not any(n % 2 for n in [*marks, sum(map(text.count, "“”„"))])


def leans_back(sentence: str) -> bool:
    """Whether it needs the sentence before it to make sense."""
    return bool(_LEANS_BACK.match(sentence))


def without(sentences: tuple[str, ...], unwanted: set[str]) -> list[str]:
    """The other sentences, less any that lean on one that goes."""
    kept: list[str] = []
    dropping = False
    for sentence in sentences:
        dropping = sentence in unwanted or (dropping and leans_back(sentence))
        if not dropping:
            kept.append(sentence)
    return kept

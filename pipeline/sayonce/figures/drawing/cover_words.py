"""Words for a drawn cover, in the article's language."""

from sayonce.domain.figure import MAX_ALT
from sayonce.domain.language import is_english
from sayonce.figures.drawing.lettering import shorten

_COLOURFUL_PATTERN = {
    "ar": "نمط هندسي ملون",
    "bn": "রঙিন জ্যামিতিক নকশা",
    "cs": "Barevný geometrický vzor",
    "da": "Farverigt geometrisk mønster",
    "de": "Buntes geometrisches Muster",
    "el": "Πολύχρωμο γεωμετρικό μοτίβο",
    "es": "Mosaico geométrico de colores",
    "fa": "طرح هندسی رنگارنگ",
    "fi": "Värikäs geometrinen kuvio",
    "fr": "Motif géométrique coloré",
    "he": "דוגמה גאומטרית צבעונית",
    "hi": "रंगीन ज्यामितीय आकृतियाँ",
    "id": "Pola geometris berwarna-warni",
    "it": "Motivo geometrico colorato",
    "ja": "色とりどりの幾何学模様",
    "ko": "다채로운 기하학적 무늬",
    "nl": "Kleurrijk geometrisch patroon",
    "pl": "Kolorowy wzór geometryczny",
    "pt": "Padrão geométrico colorido",
    "ru": "Разноцветный геометрический узор",
    "sv": "Färgglatt geometriskt mönster",
    "th": "ลวดลายเรขาคณิตหลากสี",
    "tr": "Renkli geometrik desen",
    "uk": "Різнокольоровий геометричний візерунок",
    "vi": "Họa tiết hình học nhiều màu",
    "zh": "彩色几何图案",
    "zh-Hant": "彩色幾何圖案",
}
# A screen reader names these in its user's own language.
_SHAPES = "● ▲ ■"


def describe_cover(shown_title: str, language: str, shapes: str, colours: str) -> str:
    """`shown_title` is empty where the cover has no text. `shapes` and `colours` are English."""
    if is_english(language):
        mosaic = f"mosaic of {shapes} in {colours}"
        wording = f"The title “{{}}” beside a {mosaic}" if shown_title else f"A {mosaic}"
    elif pattern := _pattern_in(language):
        wording = f"{pattern}: {{}}" if shown_title else pattern
    else:
        wording = "{}" if shown_title else _SHAPES
    return wording.format(shorten(shown_title, MAX_ALT - len(wording.format(""))))


def _pattern_in(language: str) -> str | None:
    if language.startswith(("zh-Hant", "zh-TW", "zh-HK")):
        return _COLOURFUL_PATTERN["zh-Hant"]
    return _COLOURFUL_PATTERN.get(language.partition("-")[0])

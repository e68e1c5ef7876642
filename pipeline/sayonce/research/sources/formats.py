"""One reader for each kind of document: from its bytes to paragraphs, each with its place."""

import io
import logging
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import deepcopy
from html import escape
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from sayonce.errors import SayonceError
from sayonce.text.files import decode_text, split_front_matter
from sayonce.text.markdown import dialect
from sayonce.text.words import words_of

MAX_SOURCE_BYTES = 50 * 1024 * 1024
_DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
MEDIA_TYPES = {
    ".md": "text/markdown",
    ".markdown": "text/markdown",
    ".txt": "text/plain",
    ".rst": "text/plain",
    ".html": "text/html",
    ".htm": "text/html",
    ".xhtml": "application/xhtml+xml",
    ".pdf": "application/pdf",
    ".docx": _DOCX,
}
_PARSED = (".xml", ".rels")  # the parts of a DOCX that are not pictures or fonts
_BLOCKS = ("p", "li", "tr", "dt", "dd", "pre", "blockquote", "div", "caption", "figcaption")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BREAK, _HEADING = "\ue000", "\ue001"  # private-use characters, to mark structure in plain text
_UNPRINTABLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\xad\u200b\ud800-\udfff\ufeff]")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")
# One path each, since libxml2 takes quadratic time over a union.
_UNSEEN = ("script", "style", "nav", "sup[a]", "s", "del", "strike", "*[@hidden!='until-found']")
_INLINE_MARKUP = re.compile(
    r"<(?:!--|/?(?:a|b|br|code|del|em|i|img|kbd|s|span|strong|su[bp])[\s/>])"
)


class UnreadableError(SayonceError):
    """Its message says why, as in "it has no text", and does not name the source."""


class Text(NamedTuple):
    title: str
    paragraphs: Iterable[tuple[str, str]]
    """Each one's place, and its words."""


def legible(text: str) -> str:
    """In the characters that a person would type for what they see."""
    return _UNPRINTABLE.sub("", unicodedata.normalize("NFC", text).translate(_LIGATURES))


def _decoded(data: bytes) -> str:
    if (text := decode_text(data)) is None:
        raise UnreadableError("it is not text in UTF-8, UTF-16 or Windows-1252")
    return "\n".join(legible(text).splitlines())


def _read_plain(data: bytes) -> Text:
    return Text("", (("", paragraph) for paragraph in re.split(r"\n\s*\n", _decoded(data))))


def _read_markdown(data: bytes) -> Text:
    text = _decoded(data)
    fields: dict[str, Any] = {}
    with suppress(SayonceError):  # the parser skips front matter that is not YAML
        fields, text = split_front_matter(text, Path())

    def as_typed(_: object, tokens: list[Any], at: int, *__: object) -> str:
        """In a sentence, <dbname> or <script> is what the author is writing about."""
        tag: str = tokens[at].content
        return tag if _INLINE_MARKUP.match(tag) else escape(tag)

    parser = dialect(html=True)
    parser.add_render_rule("html_inline", as_typed)
    own = _under_headings(_parsed(f"<body>{parser.render(text)}"))
    return own._replace(title=str(fields.get("title") or own.title))


def _read_page(data: bytes) -> Text:
    """Trafilatura tells the content from the menus, but often loses its headings."""
    with warnings.catch_warnings(action="ignore"):  # of a SOCKS library that we have no use for
        from trafilatura import extract
        from trafilatura.utils import decode_file

    page = _parsed(decode_file(data))
    title = page.findtext(".//head/title")
    content = extract(deepcopy(page), include_comments=False, favor_recall=True) or ""
    kept = set(pairwise(words_of(legible(content))))

    def is_content(text: str) -> bool:
        pairs = set(pairwise(words_of(legible(text))))
        return len(pairs & kept) > len(pairs) / 2

    first_heading, paragraphs = _under_headings(page)
    return Text(title or first_heading, (p for p in paragraphs if is_content(p[1])))


def _read_docx(data: bytes) -> Text:
    import mammoth

    members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    if sum(m.file_size for m in members if m.filename.endswith(_PARSED)) > MAX_SOURCE_BYTES:
        raise UnreadableError("unpacked, its text is over the limit of 50 MB")
    converted = mammoth.convert_to_html(
        io.BytesIO(data), style_map="p[style-name='Title'] => h1", convert_image=lambda _: []
    )
    return _under_headings(_parsed(converted.value))


def _read_pdf(data: bytes) -> Text:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it remarks on every flaw it mends
    reader = pypdf.PdfReader(io.BytesIO(data))
    return Text(
        str((reader.metadata and reader.metadata.title) or ""),
        (
            (f"p. {number}", re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", page.extract_text()))
            for number, page in enumerate(reader.pages, 1)
        ),
    )


def _parsed(html: str) -> Any:
    """Without what a reader would not see, and with what only the layout says spelled out."""
    import lxml.etree
    import lxml.html

    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    root = lxml.html.document_fromstring(f"{_NOT_IN_XML.sub(' ', html)}<p>".encode(), parser)
    if any("depth" in error.message for error in parser.error_log):
        raise UnreadableError("its tags are nested too deeply to read it whole")
    lxml.etree.strip_tags(root, "font")  # old pages never close them
    for path in _UNSEEN:
        for element in root.xpath(f"*/descendant::{path}"):
            element.drop_tree()
    for element in root.xpath("//sup[not(*)]"):  # or 2 to the 31st would read as 231
        element.text = re.sub(r"^(?=[-−]?\d+$)", "^", element.text or "")
    for table in root.xpath("//table"):
        _name_cells(table)
    return root


def _name_cells(table: Any) -> None:
    """Puts its column's name in each cell, since a long table is parted from its header."""
    header, *rows = table.findall("tr") + table.findall("*/tr") or [[]]
    if rows and len(header) > 1 and all(cell.tag == "th" for cell in header):
        names = [cell.text_content().strip() for cell in header]
        for row in (row for row in rows if len(row) == len(names)):
            for name, cell in zip(names, row, strict=True):
                cell.text = f"{name}: " * bool(name) + (cell.text or "")
        header.drop_tree()


def _under_headings(root: Any) -> Text:
    for head in root.findall("head"):
        head.drop_tree()
    title = root.xpath("string(//h1)")
    for element in root.iter("td", "th", "br"):
        between_cells = element.tag != "br" and element.getnext() is not None
        element.tail = (" | " if between_cells else " ") + (element.tail or "")
    for element in root.iter(*_BLOCKS, *_HEADINGS):
        if element.getparent().tag not in ("td", "th") or element.tag in _HEADINGS:
            element.text = _BREAK + _HEADING * (element.tag in _HEADINGS) + (element.text or "")
            element.tail = _BREAK + (element.tail or "")
    place, paragraphs = "", []
    for text in root.text_content().split(_BREAK):
        if text.startswith(_HEADING):
            place = text.removeprefix(_HEADING)
        else:
            paragraphs.append((place, text))
    return Text(str(title), paragraphs)


READERS: dict[str, Callable[[bytes], Text]] = {
    "text/plain": _read_plain,
    "text/markdown": _read_markdown,
    "text/html": _read_page,
    "application/xhtml+xml": _read_page,
    "application/pdf": _read_pdf,
    _DOCX: _read_docx,
}

"""What a reader of a page gets, in terms that no theme or typography changes."""

import re
from urllib.parse import urljoin

import lxml.html

from sayonce.text.markdown import dialect

_CURLY = str.maketrans("‘’“”″", '\'\'"""')
_NOTE_MARKS = "//sup[.//a] | //a[sup] | //a[starts-with(., '↩')]"


def plain(text):
    return "".join(text.translate(_CURLY).split())


class Reading:
    def __init__(self, html, address=""):
        self.address = address
        self.page = lxml.html.fromstring(html)
        self.notes = [
            self._note(link) for link in self.page.xpath("//sup/a | //a[sup][not(text())]")
        ]
        for mark in self.page.xpath(_NOTE_MARKS):
            mark.drop_tree()

    @classmethod
    def of_markdown(cls, text):
        return cls(dialect().render(text))

    def _note(self, link):
        (note,) = self.page.xpath("//*[@id=$id]", id=link.get("href").rpartition("#")[2])
        return plain(note.text_content())[:12]

    def texts(self, path):
        return [plain(found.text_content()) for found in self.page.xpath(path)]

    @property
    def text(self):
        """Without captions, which plain Markdown does not show."""
        shown = "//text()[not(ancestor::figcaption or ancestor::script or ancestor::style)]"
        return plain("".join(self.page.xpath(shown)))

    @property
    def code(self):
        """Exactly, with how deep in lists each block lies."""
        blocks = self.page.xpath("//pre")
        return [(pre.text_content().strip("\n"), len(pre.xpath("ancestor::li"))) for pre in blocks]

    @property
    def rows(self):
        return [[plain(cell.text_content()) for cell in row] for row in self.page.xpath("//tr")]

    @property
    def images(self):
        """From alt text to address."""
        return {
            img.get("alt"): urljoin(self.address, img.get("src"))
            for img in self.page.xpath("//img")
        }

    def meta(self, name):
        return self.page.xpath("//meta[@property=$name or @name=$name]/@content", name=name)

    def link(self, words):
        (address,) = self.page.xpath("//a[. = $words]/@href", words=words)
        return re.sub(r"[?&]ref=[^&#]*", "", address)  # Ghost's own addition

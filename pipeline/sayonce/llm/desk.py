"""What every stage has at hand while it works on one article."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from sayonce.domain.brief import Brief
from sayonce.domain.earlier import Earlier
from sayonce.domain.evidence import Passage
from sayonce.llm.backend import Message, estimate_tokens
from sayonce.llm.gateway import Gateway, Shape
from sayonce.settings import HouseStyle
from sayonce.text.grounds import Grounds
from sayonce.text.meaning import Embedder
from sayonce.text.voice import Voice


@dataclass(frozen=True)
class Desk:
    brief: Brief
    gateway: Gateway
    embedder: Embedder
    style: HouseStyle
    voice: Voice | None
    grounds: Grounds | None = None
    """None where there was no research."""
    earlier: tuple[Earlier, ...] = ()
    """The articles that the brief nearly duplicates. Only planning is given them."""

    @property
    def said(self) -> list[str]:
        return [sentence for article in self.earlier for sentence in article.says]

    @property
    def sourced_only(self) -> bool:
        """Whatever a small model adds to its sources is as likely false as true."""
        return bool(self.grounds and self.grounds.binding and self.gateway.small)

    def fitting(self, passages: Iterable[Passage]) -> list[Passage]:
        """The first of them, up to a quarter of the context."""
        distinct = list(dict.fromkeys(passages))
        sizes = accumulate(estimate_tokens(p.origin + p.text) + 15 for p in distinct)
        return distinct[: max(1, sum(size <= self.gateway.context_tokens // 4 for size in sizes))]

    def system(self, template: str, /, **values: object) -> Message:
        shared = {"brief": self.brief, "style": self.style, "voice": self.voice}
        return self.gateway.system(template, earlier=self.earlier, **shared, **values)

    def tokens(self, words: int) -> int:
        """A cap that a reply of so many words stays under."""
        return 30 + words * (2 if self.embedder.is_english else 4)

    def list_shape(self, items: int, words_each: int, temperature: float = 0.8) -> Shape:
        return Shape(self.tokens(items * words_each), temperature, "1.", (f"\n{items + 1}.",))

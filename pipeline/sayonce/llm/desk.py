"""What every stage has at hand while it works on one article."""

from dataclasses import dataclass

from sayonce.domain.brief import Brief
from sayonce.llm.backend import Message
from sayonce.llm.gateway import Gateway, Shape
from sayonce.settings import HouseStyle
from sayonce.text.meaning import Embedder
from sayonce.text.voice import Voice


@dataclass(frozen=True)
class Desk:
    brief: Brief
    gateway: Gateway
    embedder: Embedder
    style: HouseStyle
    voice: Voice | None

    def system(self, template: str, /, **values: object) -> Message:
        return self.gateway.system(
            template, brief=self.brief, style=self.style, voice=self.voice, **values
        )

    def tokens(self, words: int) -> int:
        """A cap that a reply of so many words stays under."""
        return 30 + words * (2 if self.embedder.is_english else 4)

    def list_shape(self, items: int, words_each: int, temperature: float = 0.8) -> Shape:
        return Shape(self.tokens(items * words_each), temperature, "1.", (f"\n{items + 1}.",))

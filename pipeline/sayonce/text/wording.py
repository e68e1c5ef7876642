"""How far sentences share their words. Embeddings underrate a reshuffled sentence."""

from collections import Counter
from collections.abc import Sequence
from math import log, sqrt

from sayonce.text.words import stems


class Wording:
    """Words count for more the rarer they are among the texts, so the topic's count for little."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._stems = [stems(text) for text in texts]
        uses = Counter(stem for found in self._stems for stem in found)
        self._weights = {stem: log(1 + len(texts) / used) ** 2 for stem, used in uses.items()}

    def overlap(self, first: int, second: int) -> float:
        """From 0 to 1, for the texts at two indexes."""
        one, other = self._stems[first], self._stems[second]
        return self._weight(one & other) / (sqrt(self._weight(one) * self._weight(other)) or 1)

    def _weight(self, found: set[str]) -> float:
        return sum(self._weights[stem] for stem in sorted(found))

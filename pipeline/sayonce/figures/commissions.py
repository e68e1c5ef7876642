"""Orders pictures from the studio, and journals each with its seed."""

import hashlib
import time
from dataclasses import dataclass

from sayonce.domain.figure import Order, Painting
from sayonce.domain.record import Call
from sayonce.errors import SayonceError
from sayonce.figures.alt_text import tidied
from sayonce.figures.studio.client import Studio
from sayonce.store.journal import CallKey, Journal

_NO_WORDS = "No text, lettering, logos or watermarks."


@dataclass(frozen=True)
class Commissions:
    studio: Studio
    journal: Journal

    async def paint(self, step: str, scene: str, style: str, seed: int) -> Painting:
        parts = (part.strip().rstrip(".") for part in (scene, style) if part.strip())
        order = Order(prompt=". ".join([*parts, _NO_WORDS]), seed=seed)
        key = CallKey(step, 0, 0, hashlib.sha256(order.model_dump_json().encode()).hexdigest())
        if journalled := self.journal.find(key):
            return Painting.model_validate_json(journalled.text)
        started = time.time()
        painting = await self.studio.paint(order)
        if not tidied(painting.seen):  # a picture that nobody has looked at is not published
            raise SayonceError(f"It got no alt text. {painting.fault}")
        seconds = time.time() - started
        call = Call(
            step=step, started=started, seconds=seconds, input_tokens=0, output_tokens=0, cost=0
        )
        self.journal.add(key, call, painting.model_dump_json(), cut_off=False)
        return painting

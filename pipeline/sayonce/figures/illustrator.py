"""Makes one figure: diffused if it is a picture and there is a studio, and otherwise drawn."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import cached_property

from PIL import Image

from sayonce.domain.article import Picture
from sayonce.domain.figure import COVER, Diagram, MadeFigure
from sayonce.domain.language import is_english
from sayonce.errors import CapError, SayonceError, one_line
from sayonce.figures.alt_text import shape_alt, tidied
from sayonce.figures.commissions import Commissions
from sayonce.figures.drawing.cover import draw_card, draw_cover
from sayonce.figures.drawing.diagrams import draw_diagram
from sayonce.figures.drawing.look import Look
from sayonce.figures.extracting import confined_to, extract_diagram
from sayonce.figures.grounds import keeps_house_terms
from sayonce.figures.illustration import Illustration, Slot
from sayonce.imaging.encoding import DIFFUSED, DRAWN, as_png, as_webp
from sayonce.imaging.reading import opened
from sayonce.imaging.web import sized_copies
from sayonce.llm.desk import Desk
from sayonce.llm.together import both
from sayonce.text.document import Part

CARD = "cover.png"


@dataclass(frozen=True)
class Illustrator:
    desk: Desk
    commissions: Commissions | None
    style: str
    seed: str
    """Another gives other pictures."""

    async def make(
        self, slot: Slot, part_of: Callable[[Slot], Awaitable[Part]], title: Awaitable[str]
    ) -> Illustration:
        """A picture waits for neither the text nor the title. A failure is told in the result."""
        fault = ""
        if self.desk.gateway.small:  # its question for a section is often another section's
            slot = replace(slot, scope="")
        if self.commissions and slot.figure.kind == "picture":
            try:
                return await self._painted(self.commissions, slot, title)
            except CapError:
                raise
            except Exception as error:  # whatever it is, it must not cost the article
                fault = one_line(error)
        if slot.name == COVER:
            drawn = await asyncio.to_thread(self._drawn_cover, slot, await title)
        else:
            diagram = await extract_diagram(self.desk, _step(slot), slot, await part_of(slot))
            drawn = await asyncio.to_thread(self._drawn_diagram, slot, diagram)
        return _with_fault(drawn, fault)

    async def true_to(self, earlier: Illustration, part: Part) -> Illustration:
        """Drawn again if it says something that its section no longer does."""
        if earlier.diagram is None:
            return earlier
        diagram = confined_to(earlier.diagram, earlier.slot, part, self.desk)
        if diagram == earlier.diagram:
            return earlier
        drawn = await asyncio.to_thread(self._drawn_diagram, earlier.slot, diagram)
        return _with_fault(drawn, earlier.made.fault)

    async def _painted(
        self, commissions: Commissions, slot: Slot, title: Awaitable[str]
    ) -> Illustration:
        scene = slot.figure.prompt or slot.figure.purpose or slot.heading
        painting = await commissions.paint(_step(slot), scene, self.style, self._seed_of(slot))
        alt, files = await both(
            self._alt(slot, painting.seen),
            asyncio.to_thread(_ready_for_the_page, slot.file, painting.webp),
        )
        with opened(painting.webp) as opened_image:
            image = opened_image.convert("RGB")
        made = MadeFigure(
            name=slot.name,
            section=slot.section,
            file=slot.file,
            kind="picture",
            model=painting.model,
            seed=painting.seed,
        )
        picture = _picture(slot.file, image, alt or tidied(painting.seen))
        purpose = slot.figure.purpose
        caption = purpose if keeps_house_terms(purpose, self.desk.style) else ""
        painted = Illustration(slot, made, picture, caption, files=files)
        if not alt and not is_english(self.desk.brief.language):
            painted = _with_fault(painted, "Its alt text could not be translated from English.")
        if slot.name != COVER:
            return painted
        card = await asyncio.to_thread(draw_card, await title, self._look, image)
        files = files | {CARD: await asyncio.to_thread(as_png, card, DIFFUSED)}
        return replace(painted, card=_picture(CARD, card, picture.alt), files=files)

    async def _alt(self, slot: Slot, seen: str) -> str | None:
        brief = self.desk.brief
        context = "; ".join(dict.fromkeys([brief.topic, slot.heading]))
        return await shape_alt(
            self.desk.gateway, f"{_step(slot)}/alt", seen, context, brief.language
        )

    def _drawn_cover(self, slot: Slot, title: str) -> Illustration:
        image, alt = draw_cover(title, self._look, self._seed_of(slot))
        files = _ready_for_the_page(CARD, as_png(image, DRAWN))
        made = MadeFigure(name=slot.name, section=slot.section, file=CARD, kind="cover")
        return Illustration(slot, made, _picture(CARD, image, alt), files=files)

    def _drawn_diagram(self, slot: Slot, diagram: Diagram | None) -> Illustration:
        made = MadeFigure(
            name=slot.name, section=slot.section, kind=diagram.kind if diagram else slot.figure.kind
        )
        try:
            if diagram is None:
                raise SayonceError("Its section has too little to draw from.")
            image, alt = draw_diagram(diagram, self._look, self._seed_of(slot))
        except Exception as error:
            return Illustration(slot, made.but(fault=one_line(error)))
        files = _ready_for_the_page(slot.file, as_webp(image, DRAWN))
        picture = _picture(slot.file, image, alt)
        return Illustration(slot, made.but(file=slot.file), picture, diagram=diagram, files=files)

    def _seed_of(self, slot: Slot) -> int:
        return int(hashlib.sha256(f"{self.seed}/{slot.name}".encode()).hexdigest()[:7], 16)

    @cached_property
    def _look(self) -> Look:
        brief = self.desk.brief
        return Look.of(brief.topic, brief.language, self.desk.style.colours)


def _ready_for_the_page(file: str, content: bytes) -> dict[str, bytes]:
    """Its smaller copies are cached now, beside the writing, and not at the end."""
    sized_copies({file: content})
    return {file: content}


def _step(slot: Slot) -> str:
    return f"figures/{slot.name}"


def _picture(file: str, image: Image.Image, alt: str) -> Picture:
    return Picture(file=file, alt=alt, width=image.width, height=image.height)


def _with_fault(illustration: Illustration, fault: str) -> Illustration:
    both_faults = " ".join(filter(None, [fault, illustration.made.fault]))
    return replace(illustration, made=illustration.made.but(fault=both_faults))

"""An article's figures as a whole: made beside its text, and then set into it."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from sayonce.domain.figure import COVER, ArtDirection, MadeFigure
from sayonce.figures.commissions import Commissions
from sayonce.figures.illustration import Illustration, Slot
from sayonce.figures.illustrator import Illustrator
from sayonce.figures.placing import figure_markdown, placed
from sayonce.figures.studio.client import Studio
from sayonce.llm.desk import Desk
from sayonce.llm.together import together
from sayonce.rendering.post import with_pictures
from sayonce.store.journal import Journal
from sayonce.text.document import Document, Part

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Illustrated:
    markdown: str
    images: dict[str, bytes]
    figures: tuple[MadeFigure, ...]


class Figures:
    """Once begun, each waits for the text or the title only if it needs it."""

    def __init__(self, illustrator: Illustrator) -> None:
        self._illustrator = illustrator
        self.body: asyncio.Future[Document] = asyncio.Future()
        self.title: asyncio.Future[str] = asyncio.Future()
        self.tasks: dict[str, asyncio.Task[Illustration]] = {}

    def begin(self, slots: Sequence[Slot], art: ArtDirection | None) -> None:
        """Those that are not under way already."""
        illustrator = replace(self._illustrator, style=art.style) if art else self._illustrator
        for slot in slots:
            if slot.name not in self.tasks:
                work = illustrator.make(slot, self._part, self.title)
                self.tasks[slot.name] = asyncio.create_task(work)

    async def finished(self, document: Document) -> list[Illustration]:
        """For the text as it now stands."""
        return await together(
            self._illustrator.true_to(early, section_of(early.slot, document))
            for early in await together(self.tasks.values())
        )

    async def _part(self, slot: Slot) -> Part:
        return section_of(slot, await self.body)


@asynccontextmanager
async def making_figures(
    desk: Desk,
    studio: Studio | None,
    journal: Journal,
    seed: str,
) -> AsyncIterator[Figures]:
    commissions = Commissions(studio, journal) if studio else None
    figures = Figures(Illustrator(desk, commissions, desk.style.pictures, seed))
    try:
        yield figures
    finally:
        for task in figures.tasks.values():
            task.cancel()
        await asyncio.gather(*figures.tasks.values(), return_exceptions=True)


def section_of(slot: Slot, document: Document) -> Part:
    """By its heading or, if that has been changed, by its place."""
    same = (part for part in document.parts if part.heading.casefold() == slot.heading.casefold())
    return next(same, document.parts[min(slot.section, len(document.parts) - 1)])


def set_into(post: Document, illustrations: Sequence[Illustration]) -> Illustrated:
    """Only the figures' own lines change."""
    cover = next((each for each in illustrations if each.slot.name == COVER), None)
    for each in illustrations:
        if each.picture and each is not cover:
            markdown = figure_markdown(each.picture, each.caption)
            part = section_of(each.slot, post)
            post = placed(post, part, each.picture.file, markdown, sums_up=bool(each.diagram))
    text = post.source
    if cover:
        text = with_pictures(text, cover=cover.picture, card=cover.card)
    return Illustrated(
        re.sub(r"\r?\n", "\r\n", text) if "\r\n" in text else text,
        {path: content for each in illustrations for path, content in each.files.items()},
        tuple(each.made for each in illustrations),
    )


def report_faults(figures: Sequence[MadeFigure], job_id: str) -> None:
    for figure in figures:
        if figure.fault:
            stand_in = "" if figure.model else "It is drawn."
            outcome = stand_in if figure.file else "It is left out."
            redo = f"`sayonce figures {job_id} {figure.name}` tries again."
            log.warning(
                "%s: %s", figure.label, " ".join(filter(None, [figure.fault, outcome, redo]))
            )

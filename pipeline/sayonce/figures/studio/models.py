"""The studio's two models. Each has a thread, so describing overlaps the next painting."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from PIL import Image

from sayonce.domain.figure import Order, Painting
from sayonce.errors import one_line
from sayonce.figures.studio.setup import Setup
from sayonce.imaging.encoding import DIFFUSED, as_webp
from sayonce.imaging.reading import as_shown, flattened, opened

if TYPE_CHECKING:
    from sayonce.figures.studio.painter import Painter
    from sayonce.figures.studio.vision import Describer

SEEN_SIZE = 1024

log = logging.getLogger(__name__)


class Models:
    def __init__(self) -> None:
        self.is_warm = False
        """Whether a service keeps the studio open, so that compiling will pay."""
        self._easel, self._eye = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._painters: dict[object, Painter] = {}
        self._describers: dict[str, Describer] = {}
        # The libraries load their parts lazily, which is not safe from two threads at once.
        self._loading = Lock()

    def prepare(self, setup: Setup) -> None:
        """Begins to load. A failure is met again, and reported, by whatever needs the model."""
        if setup.model:
            self._easel.submit(self._prepare_painter, setup)
        else:
            self._eye.submit(self._describer, setup)

    def paint(
        self, setup: Setup, order: Order, question: str, begin: Callable[[], None]
    ) -> Painting:
        def work() -> tuple[Image.Image, int]:
            painter = self._painter(setup)
            begin()
            return painter.paint(order.prompt, order.seed)

        image, seed = self._easel.submit(work).result()
        webp, model = as_webp(image, DIFFUSED), Path(setup.model or "")
        name = model.name if model.is_absolute() else model.as_posix()
        painting = Painting(webp=webp, seed=seed, model=name, seen="")
        try:
            return painting.but(seen=self.describe(setup, webp, question, lambda: None))
        except Exception as error:  # the picture is still of use
            log.debug("The vision model failed.", exc_info=True)
            return painting.but(fault=one_line(error))

    def describe(
        self, setup: Setup, picture: bytes | Path, question: str, begin: Callable[[], None]
    ) -> str:
        def work() -> str:
            describer = self._describer(setup)
            begin()
            with opened(picture) as image:
                shown = flattened(as_shown(image, SEEN_SIZE))
            return describer.describe(shown, question)

        return self._eye.submit(work).result()

    def _prepare_painter(self, setup: Setup) -> None:
        painter = self._painter(setup)
        describer = self._eye.submit(self._describer, setup)
        if painter.is_compiled:
            # Loading sets torch's default dtype for every thread, and compiling guards on it.
            wait([describer])
            painter.paint("A warm-up", seed=0)

    def _painter(self, setup: Setup) -> "Painter":
        key = setup.model, setup.steps, setup.guidance, setup.float8
        if key not in self._painters:
            with self._loading:
                from sayonce.figures.studio.devices import best_device, release_memory
                from sayonce.figures.studio.painter import Painter

                self._painters.clear()
                release_memory(best_device())
                self._painters[key] = Painter.load(setup)
        painter = self._painters[key]
        if self.is_warm and painter.device == "cuda":
            painter.compile()
        return painter

    def _describer(self, setup: Setup) -> "Describer":
        if (key := setup.alt_model) not in self._describers:
            with self._loading:
                from sayonce.figures.studio.vision import Describer

                self._describers = {key: Describer(setup)}
        return self._describers[key]

"""Which models the studio is to use, and how."""

import logging
from pathlib import Path
from typing import Self

from sayonce.domain.value import Value
from sayonce.figures.studio.hardware import unfit_because
from sayonce.settings import Settings

DEFAULT_MODEL = "black-forest-labs/FLUX.2-klein-4B"

log = logging.getLogger(__name__)


class Setup(Value):
    model: str | None = None
    """None where pictures are only to be described."""
    needs_gpu: bool = False
    steps: int | None = None
    guidance: float | None = None
    float8: bool = False
    alt_model: str
    cache: Path
    timeout: float

    @classmethod
    def for_describing(cls, settings: Settings) -> Self:
        cache = settings.cache.resolve()
        return cls(alt_model=settings.alt_model, cache=cache, timeout=settings.image_timeout)

    @classmethod
    def for_painting(cls, settings: Settings) -> Self | None:
        """None where figures are to be drawn."""
        if (settings.image_model or "").casefold() == "none":
            return None
        if not settings.image_model and (reason := unfit_because()):
            log.info("%s, so figures are drawn and no diffusion model is downloaded.", reason)
            return None
        return cls.for_describing(settings).but(
            model=settings.image_model or DEFAULT_MODEL,
            needs_gpu=not settings.image_model,
            steps=settings.image_steps,
            guidance=settings.image_guidance,
            float8=settings.image_float8,
        )

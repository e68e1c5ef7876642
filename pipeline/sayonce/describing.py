"""Alt text for any picture."""

from collections.abc import Sequence
from pathlib import Path

from sayonce.domain.language import is_english, language_name
from sayonce.errors import SayonceError
from sayonce.figures.alt_text import shape_alt, tidied
from sayonce.figures.studio.client import LocalStudio
from sayonce.figures.studio.setup import Setup
from sayonce.imaging.reading import opened
from sayonce.llm.together import together
from sayonce.settings import Settings


async def describe_files(
    files: Sequence[Path], settings: Settings, language: str, context: str
) -> list[str]:
    """A language model is called on only to translate, or to work the context in."""
    for file in files:  # before any model is loaded
        with opened(file):
            pass
    async with LocalStudio(Setup.for_describing(settings), settings).held_open() as studio:
        seen = [await studio.describe(file) for file in files]
    if is_english(language) and not context:
        return [tidied(sight) for sight in seen]
    shaped = await _shaped(seen, settings, language, context)
    for file, alt in zip(files, shaped, strict=True):
        if alt is None and not is_english(language):
            raise SayonceError(
                f"The language model wrote no {language_name(language)} for {file}. "
                "Name another with --model."
            )
    return [alt or tidied(sight) for alt, sight in zip(shaped, seen, strict=True)]


async def _shaped(
    seen: Sequence[str], settings: Settings, language: str, context: str
) -> list[str | None]:
    from sayonce.llm.roles import gateway_for_one_task

    async with gateway_for_one_task("alt", settings) as gateway:
        return await together(
            shape_alt(gateway, f"alt/{number}", sight, context, language)
            for number, sight in enumerate(seen)
        )

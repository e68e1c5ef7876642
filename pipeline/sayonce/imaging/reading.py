"""Opens any picture as a viewer would show it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from sayonce.errors import SayonceError

MAX_PIXELS = 80_000_000
_FORMATS = ("AVIF", "BMP", "GIF", "JPEG", "PNG", "TIFF", "WEBP")
_SIXTEEN_BITS = 256


class PictureError(SayonceError):
    """A file is no picture that can be read."""


@contextmanager
def opened(source: Path | bytes) -> Iterator[Image.Image]:
    """With only its header read, so that an oversized one is refused before it takes memory."""
    name = source if isinstance(source, Path) else "The picture"
    too_large = f"{name} is over the limit of {MAX_PIXELS // 10**6} million pixels. Scale it down."
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(
                BytesIO(source) if isinstance(source, bytes) else source, "r", _FORMATS
            )
        with image:
            if image.width * image.height > MAX_PIXELS:
                raise PictureError(too_large)
            yield image
    except Image.DecompressionBombError:
        raise PictureError(too_large) from None
    except UnidentifiedImageError:
        raise PictureError(f"{name} is in none of the formats {', '.join(_FORMATS)}.") from None
    except (OSError, RuntimeError, SyntaxError, ValueError) as error:  # Pillow's, for damage
        cause = getattr(error, "strerror", None) or error
        raise PictureError(f"{name} cannot be read: {cause}.") from error


def as_shown(image: Image.Image, longest: int) -> Image.Image:
    """Upright, in sRGB, and no larger than need be. It is RGBA if it has any transparency."""
    image.draft(None, (longest, longest))  # a JPEG is then decoded at a fraction of its size
    shown = ImageOps.exif_transpose(image)
    if shown.mode.startswith("I"):  # converting would clip it to white
        shown = shown.convert("I").point(lambda shade: shade / _SIXTEEN_BITS).convert("L")
    mode = "RGBA" if shown.has_transparency_data else "RGB"
    if (profile := image.info.get("icc_profile")) and shown.mode in ("CMYK", "RGB", "RGBA"):
        shown = _in_srgb(shown, profile)
    shown = shown.convert(mode)
    shown.thumbnail((longest, longest))
    return shown


def flattened(image: Image.Image) -> Image.Image:
    """On white, or on black where what is drawn is itself all but white."""
    if image.mode != "RGBA":
        return image
    shades = image.convert("L").histogram(mask=image.getchannel("A"))
    ground = Image.new("RGB", image.size, "white" if any(shades[:220]) else "black")
    ground.paste(image, mask=image)
    return ground


def _in_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    mode = "RGBA" if image.mode == "RGBA" else "RGB"
    try:
        srgb = ImageCms.createProfile("sRGB")
        converted = ImageCms.profileToProfile(image, BytesIO(profile), srgb, outputMode=mode)
    except ImageCms.PyCMSError:  # browsers ignore a faulty profile too
        return image
    return converted or image

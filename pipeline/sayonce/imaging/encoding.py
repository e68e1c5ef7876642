"""Pictures as files, each marked in XMP with how it came to be."""

from io import BytesIO
from typing import Literal

from PIL import Image
from PIL.PngImagePlugin import PngInfo

Origin = Literal["trainedAlgorithmicMedia", "algorithmicMedia"]
"""IPTC's digital source types."""
DIFFUSED: Origin = "trainedAlgorithmicMedia"
DRAWN: Origin = "algorithmicMedia"

_SOURCE_TYPE = "http://cv.iptc.org/newscodes/digitalsourcetype/{}"
_XMP = """\
<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/">
<Iptc4xmpExt:DigitalSourceType>{}</Iptc4xmpExt:DigitalSourceType>
</rdf:Description>
</rdf:RDF>
</x:xmpmeta>
<?xpacket end="r"?>"""


def as_webp(image: Image.Image, origin: Origin | None) -> bytes:
    # Lettering shows the losses that a photograph hides.
    quality = 92 if origin == DRAWN else 82
    xmp = _packet(origin).encode() if origin else b""
    image.save(file := BytesIO(), "WEBP", quality=quality, method=2, xmp=xmp)
    return file.getvalue()


def as_png(image: Image.Image, origin: Origin) -> bytes:
    notes = PngInfo()
    notes.add_itxt("XML:com.adobe.xmp", _packet(origin))
    image.save(file := BytesIO(), "PNG", pnginfo=notes, compress_level=3)
    return file.getvalue()


def origin_of(image: Image.Image) -> Origin | None:
    xmp = image.info.get("xmp", b"")
    return next((o for o in (DIFFUSED, DRAWN) if _SOURCE_TYPE.format(o).encode() in xmp), None)


def _packet(origin: Origin) -> str:
    return _XMP.format(_SOURCE_TYPE.format(origin))

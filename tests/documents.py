"""Small source documents, made by the tests themselves."""

import io
import zipfile
from pathlib import Path

WEIGHT = "A rooftop beehive full of honey weighs up to 90 kilograms in August."
WIND = "Bees on a roof stop flying when the wind passes 25 kilometres an hour."
PERMIT = "Rooftop beekeepers in Lyon must register each hive with the city."
SWARM = "A colony of bees on a roof is most likely to swarm in May."
WATER = "Bees kept on a roof need a shallow dish of water beside the hive."


def pdf(*pages, title=""):
    """A line of text on each page. An empty page is as good as a scan."""
    from pypdf import PdfWriter
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def names(**entries):
        return DictionaryObject(
            {
                NameObject(f"/{key}"): NameObject(value) if isinstance(value, str) else value
                for key, value in entries.items()
            }
        )

    writer, saved = PdfWriter(), io.BytesIO()
    font = names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")
    for text in pages:
        page, content = writer.add_blank_page(600, 800), ContentStream(None, writer)
        page[NameObject("/Resources")] = names(Font=names(F1=font))
        content.set_data(f"BT /F1 12 Tf 50 700 Td ({text}) Tj ET".encode())
        page.replace_contents(content)
    writer.add_metadata({"/Title": title})
    writer.write(saved)
    return saved.getvalue()


def docx(*paragraphs):
    """Each paragraph is a style and its text."""
    body = "".join(
        f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'
        for style, text in paragraphs
    )
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as archive:
        document = f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", document)
    return saved.getvalue()


def page(title, heading, text):
    return (
        f"<html><head><title>{title}</title></head><body>"
        "<nav><a href='/'>Home page of the club</a> <a href='/join'>Join the club today</a></nav>"
        f"<script>alert('not any text')</script><h2>{heading}</h2><p>{text}</p></body></html>"
    )


def save(folder, **files):
    """An argument's last underscore stands for the dot."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        data = content.encode() if isinstance(content, str) else content
        Path(folder, ".".join(name.rsplit("_", 1))).write_bytes(data)
    return Path(folder)


def bee_folder(folder="notes"):
    """One fact in each kind of document."""
    return save(
        folder,
        loads_md=f"# Roof loads\n\n## Hives\n\n{WEIGHT}\n",
        wind_txt=WIND,
        rules_html=page("City rules", "Permits", PERMIT),
        swarms_pdf=pdf("", SWARM, title="Swarm survey"),
        water_docx=docx(("Heading1", "Watering"), ("Normal", WATER)),
    )

"""The house lessons: a Markdown list that `sayonce learn lessons` adds to and people edit."""

import re
from pathlib import Path

from sayonce.settings import HouseStyle, Settings
from sayonce.text.document import Document
from sayonce.text.files import read_text

_MAX_BYTES = 16 * 1024  # they go into every section's prompt
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_BULLET = re.compile(r"^([ \t]*)[•–]", re.MULTILINE)
_TERM = r"""["“”]([^"“”]+)["“”]"""
_PREFERENCE = re.compile(rf"write {_TERM},? not {_TERM}\.?", re.IGNORECASE)
_BAN = re.compile(rf"never write {_TERM}\.?", re.IGNORECASE)


def preference(better: str, worse: str) -> str:
    return f'Write "{better}", not "{worse}".'


def ban(phrase: str) -> str:
    return f'Never write "{phrase}".'


def read_lessons_file(file: Path) -> str:
    return "\n".join(read_text(file, _MAX_BYTES).splitlines()) if file.exists() else ""


def lessons_in(text: str) -> list[str]:
    markdown = _BULLET.sub(r"\1-", _COMMENT.sub("", text).replace("\xa0", " "))
    items = (block for block in Document.parse(markdown).blocks if block.kind == "item")
    return [" ".join(item.text.split()) for item in items]


def house_style(settings: Settings) -> HouseStyle:
    """With the lessons. Those about words become rules that the editor enforces."""
    style, banned, preferred, others = settings.style, [], {}, []
    for lesson in lessons_in(read_lessons_file(settings.lessons)):
        if terms := _PREFERENCE.fullmatch(lesson):
            preferred[terms[2]] = terms[1]
        elif terms := _BAN.fullmatch(lesson):
            banned.append(terms[1])
        else:
            others.append(lesson)
    return style.but(
        banned=(*style.banned, *banned),
        preferred=preferred | style.preferred,
        lessons=(*style.lessons, *others),
    )

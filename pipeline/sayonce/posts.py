"""Checks and edits any Markdown post, whoever wrote it."""

import hashlib
import re
from pathlib import Path

from sayonce.domain.finding import Edit, Finding
from sayonce.domain.language import language_tag
from sayonce.editing.checks import run_checks, switched_on
from sayonce.editing.subject import Subject
from sayonce.errors import SayonceError
from sayonce.settings import Settings
from sayonce.text.document import Document
from sayonce.text.files import MAX_POST_BYTES, read_text, split_front_matter
from sayonce.text.lessons import house_style
from sayonce.text.meaning import Embedder
from sayonce.text.voice import measure_voice
from sayonce.text.words import plain, words_of

_ENGLISH_MARKERS = frozenset({"the", "and", "of", "that", "with", "you", "your", "this"})


def open_post(file: Path, settings: Settings, language: str | None = None) -> Subject:
    text = read_text(file, MAX_POST_BYTES)
    fields = {name.casefold(): value for name, value in split_front_matter(text, file)[0].items()}
    blocks = Document.parse(text).blocks
    prose = " ".join(block.text for block in blocks if block.is_prose)
    named = language or fields.get("language") or fields.get("lang")
    try:
        language = language_tag(str(named)) if named else _detect_language(prose)
    except ValueError as error:
        raise SayonceError(f"{file}: {error}, with --language.") from error
    keywords = fields.get("keywords") or ()
    first = next((block for block in blocks if block.kind == "heading"), None)
    return Subject(
        Document.parse(text, language),
        Embedder(language, settings.cache),
        house_style(settings),
        measure_voice(settings.style.voice_samples, language),
        title=str(fields.get("title") or (plain(first.text) if first and first.level == 1 else "")),
        description=str(fields.get("description") or ""),
        keywords=tuple(
            re.split(r"\s*[,;]\s*", keywords) if isinstance(keywords, str) else map(str, keywords)
        ),
    )


def check_post(subject: Subject, settings: Settings) -> list[Finding]:
    findings = run_checks(subject, switched_on(settings.checks))
    return sorted(findings, key=lambda finding: finding.line)


async def edit_post(subject: Subject, settings: Settings) -> Edit:
    # Imported here, so that `check` starts without the database or a model's client.
    from sayonce.editing.loop import Editor
    from sayonce.llm.connect import model_name
    from sayonce.llm.roles import open_gateway
    from sayonce.store.jobs import Jobs

    checks = switched_on(settings.checks)
    # The same post and model share a journal, so a second try pays for nothing twice.
    digest = hashlib.sha256(f"{model_name(settings)}\n{subject.document.source}".encode())
    jobs, job_id = Jobs.open(settings), f"post-{digest.hexdigest()[:16]}"
    with jobs.holding(job_id):
        async with open_gateway(jobs, job_id, settings, seed=0) as gateway:
            return await Editor(gateway, subject, checks).edit(settings.edit_rounds)


def _detect_language(prose: str) -> str:
    words = words_of(prose[:5000])
    # Loading the detector takes a third of the time allowed for a whole check.
    if sum(word in _ENGLISH_MARKERS for word in words) >= 0.06 * len(words):
        return "en"
    import py3langid

    return str(py3langid.classify(prose[:5000])[0])

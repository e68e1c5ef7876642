"""Puts a stored dossier on the desk."""

from dataclasses import replace
from functools import partial

from pydantic import ValidationError

from sayonce.domain.evidence import RESEARCH, Dossier, Passage
from sayonce.domain.job import Job
from sayonce.errors import SayonceError, explain
from sayonce.llm.desk import Desk
from sayonce.research.settings import research_settings
from sayonce.settings import Settings
from sayonce.text.entailment import ENGLISH, Entailer
from sayonce.text.grounds import Grounds


def with_dossier(desk: Desk, job: Job, settings: Settings, text: str) -> Desk:
    """Its brief then asks for no more words than the evidence can fill."""
    try:
        dossier = Dossier.model_validate_json(text)
    except ValidationError as error:
        raise SayonceError(f"Correct {RESEARCH} in {job.slug}: {explain(error)}") from error
    chosen = research_settings(settings)
    model = chosen.entailment_model or (ENGLISH if desk.embedder.is_english else None)
    if entailer := Entailer(model, settings.cache) if model else None:
        entailer.network.load_ahead()
    grounds = Grounds(
        dossier, job.brief, desk.embedder, entailer, chosen.votes, partial(_fill, job)
    )
    return replace(desk, grounds=grounds, brief=desk.brief.but(words=grounds.words))


def _fill(job: Job, markdown: str) -> tuple[str, tuple[Passage, ...]]:
    from sayonce.research.tools.inline import fill_calls

    return fill_calls(markdown, job.date, job.brief.language)

"""The baseline: the same model writes the sections in turn, given the plan and earlier text."""

from pathlib import Path
from unittest.mock import patch

from sayonce.domain.plan import Plan, frame_words
from sayonce.llm import embedded
from sayonce.llm.backend import Message
from sayonce.llm.connect import connect
from sayonce.llm.gateway import Gateway, Shape
from sayonce.llm.replies import read_prose
from sayonce.llm.together import together
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.templating import Templates


async def write_in_sequence(work: Path, jobs):
    """Each job's article from its own plan. The articles share a batch, only to save time."""
    settings = Settings(home=work / "home")
    journal = Jobs(settings.home).journal("in-sequence")
    with patch.object(embedded, "_CACHE_GIB", len(jobs)):
        async with connect(settings) as backend:
            gateway = Gateway(backend, journal, Templates(), seed=1, concurrency=len(jobs))
            texts = await together(_article(gateway, name, job) for name, job in jobs.items())
    (work / "in-sequence").mkdir(exist_ok=True)
    for name, text in zip(jobs, texts, strict=True):
        (work / "in-sequence" / f"{name}.md").write_text(text, "utf-8")
    return dict(zip(jobs, texts, strict=True))


async def _article(gateway, name, job):
    brief, plan = job.brief, Plan.model_validate_json((job.folder / "plan.json").read_bytes())
    prefix = gateway.system(
        "writer", brief=brief, style=Settings().style, voice=None, plan=plan, with_points=True
    )
    frame = frame_words(brief.words)
    parts = [
        ("", "the introduction", frame),
        *(
            (s.heading, f'section {n}, "{s.heading}"', s.words)
            for n, s in enumerate(plan.sections, 1)
        ),
        ("Conclusion", "the conclusion", frame),
    ]
    texts = []
    for number, (heading, part, words) in enumerate(parts):
        shape = Shape(2 * words + 30, temperature=0.6, enough_words=words)
        task = _task(texts, part, words)
        text = await gateway.try_ask(
            f"{name}/{number}", prefix, task, shape=shape, read=lambda r: read_prose(r, "en")
        )
        texts.append((f"## {heading}\n\n" if heading else "") + f"{text or ''}\n\n")
    return "".join(texts)


def _task(earlier, part, words):
    so_far = f"The article so far:\n\n{''.join(earlier)}" if earlier else ""
    ask = f"Write {part}, in about {words} words. Repeat nothing. Reply with that text only."
    return Message(role="user", content=so_far + ask)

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
from sayonce.text.document import Document

MOST_TURNS = 6


async def write_in_sequence(work: Path, jobs, to_length=False):
    """Each job's article from its own plan. The articles share a batch, only to save time.

    The model stops far short of a section's budget. `to_length` has it go on, for timing.
    """
    settings = Settings(home=work / "home")
    journal = Jobs(settings.home).journal("in-sequence")
    with patch.object(embedded, "_CACHE_GIB", len(jobs)):
        async with connect(settings) as backend:
            gateway = Gateway(backend, journal, Templates(), seed=1, concurrency=len(jobs))
            texts = await together(_article(gateway, *named, to_length) for named in jobs.items())
    (work / "in-sequence").mkdir(exist_ok=True)
    for name, text in zip(jobs, texts, strict=True):
        (work / "in-sequence" / f"{name}.md").write_text(text, "utf-8")
    return dict(zip(jobs, texts, strict=True))


async def _article(gateway, name, job, to_length):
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

    def read(reply):
        """For timing any text counts, or the baseline would pay for asking again."""
        return reply.text if to_length else read_prose(reply, "en")

    for number, (heading, part, words) in enumerate(parts):
        text = f"## {heading}\n\n" if heading else ""
        for turn in range(MOST_TURNS if to_length else 1):
            if (left := words - Document.parse(text).words) < words / 10:
                break
            shape = Shape(2 * left + 30, temperature=0.6, enough_words=left)
            task = (
                _task([*texts, text], f"more of {part}", left) if turn else _task(texts, part, left)
            )
            more = await gateway.try_ask(
                f"{name}/{number}", prefix, task, shape=shape, read=read, sample=turn
            )
            text += f"{more or ''}\n\n"
        texts.append(text)
    return "".join(texts)


def _task(earlier, part, words):
    so_far = f"The article so far:\n\n{''.join(earlier)}" if earlier else ""
    ask = f"Write {part}, in about {words} words. Repeat nothing. Reply with that text only."
    return Message(role="user", content=so_far + ask)

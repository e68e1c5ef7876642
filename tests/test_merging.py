"""Notes that overlap become one, which keeps every fact and every source."""

import asyncio

from machines import open_jobs
from sayonce.domain.evidence import Note, Passage
from sayonce.llm.roles import open_gateway
from sayonce.research.agent.merging import merge_notes
from sayonce.settings import load_settings
from sayonce.text.meaning import Embedder

HEIGHT = "The lighthouse tower is 41 metres high."
BUILT = "The lighthouse was built from granite in 1847."
APART = "Bees fly up to five kilometres for nectar."


def merged(*texts):
    notes = [
        Note(question=f"{n}?", text=text, passages=(Passage(title=f"Source {n}", text=text),))
        for n, text in enumerate(texts)
    ]

    async def run():
        settings = load_settings()
        async with open_gateway(open_jobs(), "job", settings, seed=0) as gateway:
            return await merge_notes(gateway, Embedder("en", settings.cache), notes)

    return [(note.text, [p.title for p in note.passages]) for note in asyncio.run(run())]


def test_a_draft_that_drops_a_fact_is_refined(server):
    whole = "The lighthouse tower is 41 metres high, built from granite in 1847."
    server.on("agent_merge", HEIGHT)
    server.on("agent_refine", lambda asked: whole if f"out: {BUILT}" in asked.text else None)
    assert merged(HEIGHT, APART, f"{BUILT} {HEIGHT}") == [
        (whole, ["Source 0", "Source 2"]),
        (APART, ["Source 1"]),
    ]


def test_many_notes_that_say_the_same_need_no_model(server):
    assert merged(*[HEIGHT] * 20) == [(HEIGHT, [f"Source {n}" for n in range(20)])]
    assert not server.requests


def test_a_merge_that_invents_or_hides_a_disagreement_loses_to_the_plain_one(server):
    other = HEIGHT.replace("41", "43")
    server.on("agent_merge", HEIGHT)
    server.on("agent_refine", HEIGHT.replace("41", "42"))
    assert merged(HEIGHT, other) == [(f"{HEIGHT} {other}", ["Source 0", "Source 1"])]

"""Whether rounds of the backlog yield distinct topics. Each objective starts with no archive.

uv run python benchmarks/backlog.py [--rounds 10] [--seed 1] [--write 0] [OBJECTIVE ...]
"""

import argparse
import asyncio
import tempfile
import time
from itertools import combinations
from pathlib import Path

from sayonce.calendar.backlog.rounds import run_round
from sayonce.calendar.settings import calendar_settings
from sayonce.run import run_job
from sayonce.settings import load_settings
from sayonce.store.jobs import Jobs
from sayonce.text.meaning import Embedder
from sayonce.workspace import create_job

OBJECTIVE = "Help people who rent small flats grow their own food"


async def measure(objective, rounds, seed, to_write, folder):
    backlog = {"objective": objective, "approve": False}
    settings = load_settings(
        home=folder, out=folder / "outputs", effort="quick", calendar={"backlog": backlog}
    ).model_copy(update={"targets": {}})
    jobs, calendar = Jobs.open(settings), calendar_settings(settings)
    print(f"\n{objective}")
    topics, proposed, dropped = [], 0, 0
    for number in range(1, rounds + 1):
        clock, cpu = time.monotonic(), time.process_time()
        outcome = await run_round(jobs, settings, calendar, f"{seed}-{number}")
        times = f"{time.monotonic() - clock:.0f} s, {time.process_time() - cpu:.0f} CPU s"
        taken = outcome.taken
        print(f"{number:2}. {taken.brief.topic if taken else 'NONE'} ({times})", flush=True)
        for entry in outcome.proposed:
            print(f"      + {entry.brief.topic} | {entry.reason}")
        for topic, fault in outcome.dropped.items():
            print(f"      - {topic} | {fault}")
        proposed, dropped = proposed + len(outcome.proposed), dropped + len(outcome.dropped)
        topics += [taken.brief.topic] if taken else []
        if taken and number <= to_write:  # so that later rounds have something left open
            job = create_job(jobs, taken.brief.but(words=400), settings, seed)
            await run_job(jobs, job.id, settings)
    # Not the embedder that dropped the repeats, which would only agree with itself.
    judge = Embedder("de", settings.cache)
    pairs = sorted((judge.closest(a, [b]), a, b) for a, b in combinations(topics, 2))
    print(f"{len(set(topics))} topics in {rounds} rounds; {proposed} kept, {dropped} dropped.")
    for similarity, one, other in reversed(pairs[-3:]):
        print(f"Nearest, by {judge.name}: {similarity:.2f} {one} | {other}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("objectives", nargs="*", default=[OBJECTIVE])
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--write", type=int, default=0, help="Write the first so many topics.")
    given = parser.parse_args()
    for objective in given.objectives:
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(measure(objective, given.rounds, given.seed, given.write, Path(folder)))

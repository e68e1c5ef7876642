"""The calendar at its limit of rows, and the archive with many articles. No model is called.

uv run python benchmarks/scale.py [--rows 20000] [--articles 10000]
"""

import argparse
import datetime
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from sayonce.archive import Archive
from sayonce.domain.brief import Brief
from sayonce.domain.job import Job
from sayonce.settings import load_settings
from sayonce.store.jobs import Jobs
from sayonce.store.tables import JobRow
from sayonce.text.meaning import Embedder

ARTICLE = next((Path(__file__).parents[1] / "outputs").glob("how-to-start-composting*/index.md"))


def titles(count):
    words, chance = sorted(set(filter(str.isalpha, ARTICLE.read_text().split()))), random.Random(1)
    return [" ".join(chance.sample(words, 7)) for _ in range(count)]


@contextmanager
def timed(name):
    clock, cpu = time.monotonic(), sum(os.times()[:4])
    yield
    print(f"{name:<44}{time.monotonic() - clock:6.2f} s{sum(os.times()[:4]) - cpu:7.2f} CPU s")


def calendar(folder, count):
    """Twenty posts a week, with their dates spelt out as Notion does."""
    file, start = folder / "calendar.csv", datetime.date.today()
    for name, shift in [("import", 1), ("import, unchanged", 1), ("import, all dates moved", 9)]:
        days = (start + datetime.timedelta(shift + n * 7 // 20) for n in range(count))
        rows = (
            f'{title},"{day:%B %d, %Y}"' for title, day in zip(titles(count), days, strict=True)
        )
        file.write_text("\n".join(["Title,Publish Date", *rows]))
        run(folder, f"{count:,} rows: {name}", "import", file)
    run(folder, f"{count:,} rows: export", "export")


def run(folder, name, *arguments):
    command = [sys.executable, "-m", "sayonce", "calendar", *arguments]
    env = os.environ | {"SAYONCE_HOME": str(folder)}
    with timed(name):
        subprocess.run(command, cwd=folder, env=env, check=True, capture_output=True)


def archive(folder, count):
    jobs, topics = Jobs(folder), titles(2 * count)
    same = {"date": datetime.date.today(), "status": "finished", "seed": 0, "settings": {}}
    with jobs.database.session() as session:
        for n, (topic, title) in enumerate(zip(topics[::2], topics[1::2], strict=True)):
            job = Job(id=str(n), created=n, title=title, slug="", brief=Brief(topic=topic), **same)
            session.add(JobRow(**job.model_dump(mode="json", exclude={"folder", "verdict"})))
    cache = load_settings().cache
    Embedder("en", cache).embed(["A run has loaded the embedder by then."])
    for name in ("first search", "later search"):
        with timed(f"{count:,} articles: {name}"):
            assert next(Archive(jobs, Embedder("en", cache), "en").like(topics[0])).id == "0"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000)
    parser.add_argument("--articles", type=int, default=10_000)
    given = parser.parse_args()
    for measure, count in [
        (calendar, 20),
        (calendar, given.rows),
        (archive, 10),
        (archive, given.articles),
    ]:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), count)

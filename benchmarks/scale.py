"""The calendar, the backlog and the archive, each at one size and at ten times that.

The backlog's model is scripted, so only our own work is timed.

    uv run python benchmarks/scale.py [--rows 2000] [--articles 100]
"""

import argparse
import datetime
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import chdir, contextmanager
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from sayonce.archive import Archive
from sayonce.domain.brief import Brief
from sayonce.domain.job import Job
from sayonce.settings import load_settings
from sayonce.store.jobs import Jobs
from sayonce.store.tables import JobRow
from sayonce.text.meaning import Embedder
from scripted import ScriptedServer
from served import environment

ARTICLE = next((Path(__file__).parents[1] / "outputs").glob("how-to-start-composting*/index.md"))
WORDS = sorted(set(filter(str.isalpha, ARTICLE.read_text("utf-8").split())))
TOPICS = "1. What to do about a bee sting\n2. Catching a swarm\n3. Feeding a hive in winter"


class Times:
    """Each job is timed twice, the second time at ten times the size, and then printed."""

    def __init__(self):
        self._seconds = defaultdict(list)

    @contextmanager
    def of(self, name):
        clock, cpu = time.monotonic(), sum(os.times()[:4])
        yield
        self.note(name, time.monotonic() - clock, sum(os.times()[:4]) - cpu)

    def note(self, name, wall, cpu=None):
        self._seconds[name].append((wall, cpu))
        if len(self._seconds[name]) == 2:
            walls, cpus = zip(*self._seconds[name], strict=True)
            print(f"{name:<52}{_growth(*walls)}", f"  CPU{_growth(*cpus)}" if cpu else "")

    def command(self, name, env, *arguments):
        command = [sys.executable, "-m", "sayonce", *arguments]
        with self.of(name):
            done = subprocess.run(command, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


def _growth(usual, tenfold):
    return f"{usual:6.2f} s {tenfold:6.2f} s {tenfold / max(usual, 0.01):5.1f}x"


def titles(count):
    chance = random.Random(1)
    return [" ".join(chance.sample(WORDS, 7)) for _ in range(count)]


def stored_job(number, topic, title):
    same = {"date": datetime.date.today(), "status": "finished", "seed": 0, "settings": {}}
    slug, brief = f"post-{number}", Brief(topic=topic)
    return Job(id=str(number), created=number, title=title, slug=slug, brief=brief, **same)


def write_calendar(count, days_ahead):
    """Twenty posts a week, with their dates spelt out as Notion does."""
    start = datetime.date.today()
    days = (start + datetime.timedelta(days_ahead + n * 7 // 20) for n in range(count))
    rows = (f'{title},"{day:%B %d, %Y}"' for title, day in zip(titles(count), days, strict=True))
    Path("plan.csv").write_text("\n".join(["Title,Publish Date", *rows]), "utf-8")


def calendar(times, env, count):
    for name, days_ahead in [("new", 1), ("unchanged", 1), ("every date moved", 9)]:
        write_calendar(count, days_ahead)
        times.command(f"calendar import, {name}", env, "calendar", "import", "plan.csv")
    for command in ("list", "export"):
        times.command(f"calendar {command}", env, "calendar", command)


def backlog(times, env, count):
    Path("sayonce.toml").write_text('calendar.backlog.objective = "Help city people keep bees"')
    write_calendar(count, 1)
    Times().command("", env, "calendar", "import", "plan.csv")
    for name in ("first", "later"):
        times.command(f"backlog run, {name}", env, "backlog", "run")
    times.command("backlog list", env, "backlog", "list")


def archive(times, env, count):
    jobs, topics = Jobs(Path(env["SAYONCE_HOME"])), titles(2 * count)
    with jobs.database.session() as session:
        for number in range(count):
            job = stored_job(number, *topics[2 * number : 2 * number + 2])
            session.add(JobRow(**job.model_dump(mode="json", exclude={"folder", "verdict"})))
    cache = load_settings().cache
    Embedder("en", cache).embed(["A run has loaded the embedder by then."])
    for name in ("first", "later"):
        with times.of(f"search for a brief's twin, {name}"):
            assert next(Archive(jobs, Embedder("en", cache), "en").like(topics[0])).id == "0"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--articles", type=int, default=100)
    given, times = parser.parse_args(), Times()
    with ScriptedServer() as model:
        model.on("backlog_topics", TOPICS)
        for measure, usual, unit in [
            (calendar, given.rows, "rows"),
            (backlog, given.articles, "planned posts"),
            (archive, given.articles, "articles"),
        ]:
            print(f"{usual:,} and {10 * usual:,} {unit}")
            for count in (usual, 10 * usual):
                with tempfile.TemporaryDirectory() as folder, chdir(folder):
                    measure(times, environment(Path(folder), model), count)


if __name__ == "__main__":
    main()

"""Times the commands that no other benchmark times, on a usual input and on ten times that.

uv run python benchmarks/commands.py [--articles 10000] [--runs 3] [--only store|article]

The model is the tests' scripted one, and answers at once, so that the times are sayonce's own.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from sayonce.archive import Archive
from sayonce.domain.revision import POST, digest_of
from sayonce.folders.marker import Marker
from sayonce.settings import load_settings
from sayonce.store.jobs import Jobs
from sayonce.text.meaning import Embedder
from scripted import ScriptedServer, mark_prompts

TOPIC = "Keeping bees on a roof"
USUAL_WORDS = 2000  # a tenth of the longest article
# A process of its own, since a child's peak memory starts at its parent's.
STOPWATCH = """
import resource, subprocess, sys, time
started, code = time.perf_counter(), subprocess.call(sys.argv[1:])
seconds, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
print(seconds, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, file=sys.stderr)
sys.exit(code)
"""


class Timing(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


@dataclass(frozen=True)
class Desk:
    """A working folder with a home of its own."""

    folder: Path
    environment: dict[str, str]

    def run(self, *arguments: object) -> tuple[Timing, str]:
        """The whole command, as a process."""
        command = [sys.executable, "-m", "sayonce", *map(str, arguments)]
        timed = [sys.executable, "-c", STOPWATCH, *command]
        done = subprocess.run(
            timed, cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        if done.returncode not in ((0, 1) if arguments[0] == "check" else (0,)):
            raise SystemExit(f"{arguments} failed: {done.stderr}")
        return Timing(*map(float, done.stderr.split()[-3:])), done.stdout

    def median(self, runs: int, *arguments: object) -> Timing:
        return sorted(self.run(*arguments)[0] for _ in range(runs))[runs // 2]

    def write(self, words: int, *flags: str) -> tuple[Timing, dict]:
        timing, record = self.run("write", TOPIC, "--words", words, "--seed", 1, "--json", *flags)
        return timing, json.loads(record)


@contextmanager
def empty_desk() -> Iterator[Desk]:
    with tempfile.TemporaryDirectory() as name, ScriptedServer() as server:
        folder = Path(name)
        ours = {
            "SAYONCE_HOME": str(folder / "home"),
            "SAYONCE_MODEL": "scripted",
            "SAYONCE_IMAGE_MODEL": "none",
            "SAYONCE_TEMPLATES": str(mark_prompts(folder / "templates")),
            "SAYONCE_CACHE": str(load_settings().cache),
            "OPENAI_BASE_URL": server.url,
        }
        # An installed package has its bytecode.
        dropped = ("SAYONCE_", "OPENAI_", "PYTHONDONTWRITEBYTECODE")
        kept = {key: value for key, value in os.environ.items() if not key.startswith(dropped)}
        yield Desk(folder, kept | ours)


def multiply(desk: Desk, record: dict, numbers: range) -> None:
    """Store the article again for each number, with its own journal, text, vector and folder.

    To be quick, the copies share their images and report, their journals lack the replies' text,
    and their folders hold the marker alone.
    """
    jobs, original = Jobs(desk.folder / "home"), record["id"]
    next(Archive(jobs, Embedder("en", load_settings().cache), "en").newest())  # as a write would
    text = jobs.revisions(original).latest(POST).files[POST]
    ids = [f"{number:08x}" for number in numbers]
    texts = [text + f"\n{job_id}\n".encode() for job_id in ids]
    own = {
        "job": {"id": "new", "slug": "new", "created": "created - 1 - copies.rowid"},
        "call": {"job_id": "new", "text": "''"},
        "revision": {"job_id": "new", "digests": f"replace(digests, '{digest_of(text)}', digest)"},
        "vector": {"key": "new"},
    }
    with jobs.database.session() as session:
        sql = session.connection().exec_driver_sql
        sql("CREATE TEMP TABLE copies (new, digest)")
        sql("INSERT INTO copies VALUES (?, ?)", list(zip(ids, map(digest_of, texts), strict=True)))
        sql("INSERT INTO content VALUES (?, ?)", [(digest_of(each), each) for each in texts])
        for table, changed in own.items():
            names = [column.name for column in sql(f"PRAGMA table_info({table})")]
            values = ", ".join(changed.get(name, name) for name in names)
            source = f"copies CROSS JOIN {table} WHERE {next(iter(changed))} = ?"
            sql(f"INSERT INTO {table} SELECT {values} FROM {source}", (original,))
        sql("DROP TABLE copies")
    for job_id in ids:
        Marker(id=job_id).write(desk.folder / "outputs" / job_id)
        jobs.remember_folder(job_id, desk.folder / "outputs" / job_id)


def timings_with_many_articles(count: int = 10_000, runs: int = 5) -> dict[str, Timing]:
    """The median times of --help, list and show."""
    return store_timings([count], runs, ["--help", "list", "show"])[0]


def store_timings(counts, runs: int, names=None) -> list[dict[str, Timing]]:
    """For each count of stored articles, rising, the median time of each command."""
    timings, stored = [], 1
    with empty_desk() as desk:
        _, record = desk.write(2500)
        for count in counts:
            multiply(desk, record, range(stored, stored := count))
            commands = {
                "--help": ["--help"],
                "list": ["list"],
                "show": ["show", record["id"]],
                "list, all of them": ["list", "--limit", count],
                "write --plan-only": ["write", "Mending a bicycle chain", "--plan-only"],
            }
            timings.append({name: desk.median(runs, *commands[name]) for name in names or commands})
    return timings


def article_timings(words: int) -> dict[str, Timing]:
    """Each command once, since most change the article."""
    with empty_desk() as desk:
        planning, record = desk.write(words, "--plan-only")
        job_id, post = record["id"], desk.folder / record["folder"] / POST
        timings = {"write --plan-only": planning}

        def measure(name: str, *arguments: object) -> None:
            timings[name] = desk.run(*arguments)[0]

        measure("resume, from the plan", "resume", job_id)
        measure("resume, when written", "resume", job_id)
        measure("show", "show", job_id)
        post.write_text(post.read_text("utf-8") + "\nA line of my own.\n", "utf-8")
        measure("show, after an edit", "show", job_id)
        shutil.rmtree(post.parent)
        measure("export", "export", job_id)
        measure("check", "check", post)
        measure("edit", "edit", post, "-o", "edited.md")
        measure("revise", "revise", job_id, "Shorter", "--section", 1)
        measure("figures", "figures", job_id)
        measure("doctor", "doctor")
    return timings


def compare(sizes: list[str], small: dict[str, Timing], large: dict[str, Timing]) -> None:
    print(f"\n{'':<24}{sizes[0]:>28}{sizes[1]:>28}{'CPU ratio':>11}")
    for name in small:
        cells = ("{:8.2f} s{:6.2f} CPU s{:4.0f} MB".format(*each[name]) for each in (small, large))
        ratio = large[name].cpu_seconds / small[name].cpu_seconds
        print(f"{name:<22}{''.join(cells)}{ratio:11.1f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=["store", "article"])
    given = parser.parse_args()
    if given.only != "article":
        counts = (given.articles // 10, given.articles)
        compare([f"{n:,} articles" for n in counts], *store_timings(counts, given.runs))
    if given.only != "store":
        lengths = (USUAL_WORDS, 10 * USUAL_WORDS)
        compare([f"{n:,} words" for n in lengths], *map(article_timings, lengths))

"""How research, pictures and learning grow: a usual input, and one ten times its size.

    uv run benchmarks/reading.py [sources] [ask] [tools] [learn] [pictures]

Each figure is CPU time, after the libraries and models are loaded. A ratio near 10 or under it is
linear. The language model is scripted, and the diffusion model is tiny.
"""

import argparse
import asyncio
import datetime
import gc
import io
import os
import random
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from itertools import count
from pathlib import Path
from time import process_time

import psutil
from PIL import Image

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from agents import configure, play, save
from documents import docx, pdf
from sayonce.cli import main as command_line
from sayonce.domain.brief import Brief
from sayonce.domain.figure import Order
from sayonce.domain.job import Job
from sayonce.domain.revision import POST
from sayonce.figures.studio.client import painting_studio
from sayonce.imaging.web import sized_copies
from sayonce.research.sources.extraction import extract_passages
from sayonce.research.sources.formats import MEDIA_TYPES
from sayonce.settings import load_settings
from sayonce.store.jobs import Jobs
from sayonce.store.revisions import Revisions
from sayonce.store.tables import JobRow
from scripted import ScriptedServer, mark_prompts

ARTICLE = next((Path(__file__).parents[1] / "outputs").glob("how-to-start-composting*/index.md"))
WORDS = sorted(set(filter(str.isalpha, ARTICLE.read_text("utf-8").lower().split())))
CHANCE = random.Random(1)
SERIAL = count()


def paragraphs(number):
    """Of 50 words each, and new each time, so that no cache has met them."""
    sentences = (" ".join(CHANCE.sample(WORDS, 10)).capitalize() + "." for _ in count())
    return [" ".join(next(sentences) for _ in range(5)) for _ in range(number)]


def cpu_seconds():
    """With the studio's."""
    return process_time() + sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children())


def compare(name, usual, prepare):
    """`prepare` takes a size, and gives the work to time."""
    seconds = []
    for size in (1, usual, 10 * usual):
        with chdir(tempfile.mkdtemp(dir=".")):
            os.environ["SAYONCE_HOME"] = str(Path("home").absolute())
            work = prepare(size)
            gc.collect()
            gc.freeze()  # or sweeping what is already loaded would fall to one size or the other
            started = cpu_seconds()
            work()
            seconds.append(cpu_seconds() - started)
    _, small, large = seconds
    print(f"{name.format(usual):<44}{small:7.2f} s{large:7.2f} s{large / small:7.1f}", flush=True)


def sayonce(*arguments):
    sys.argv = ["sayonce", *arguments]
    with redirect_stdout(io.StringIO()), redirect_stderr(complaints := io.StringIO()):
        try:
            command_line()
        except SystemExit as ended:
            assert not ended.code, complaints.getvalue()


def as_page(texts):
    table = "<table><tr><th>Bin</th><th>Litres</th></tr><tr><td>Worm</td><td>40</td></tr></table>"
    parts = (f"<h2>{t[:20]}</h2><p>{t}<sup><a href='#n'>1</a></sup></p>{table}" for t in texts)
    return f"<html><body><article>{''.join(parts)}</article></body></html>".encode()


def sources():
    writers = {
        ".txt": lambda texts: "\n\n".join(texts).encode(),
        ".md": lambda texts: "".join(f"## {text[:20]}\n\n{text}\n\n" for text in texts).encode(),
        ".html": as_page,
        ".pdf": lambda texts: pdf(*texts),
        ".docx": lambda texts: docx(*(("Normal", text) for text in texts)),
    }
    for suffix, write in writers.items():

        def prepare(size, suffix=suffix, write=write):
            data = write(paragraphs(size))
            return lambda: extract_passages(data, MEDIA_TYPES[suffix])

        compare(f"Extract {suffix}, {{}} paragraphs", 500, prepare)


def ask():
    def prepare(size):
        Path("notes").mkdir()
        for number in range(size):
            save(f"notes/{number}.txt", "\n\n".join(texts := paragraphs(10)))
        return lambda: sayonce("ask", texts[0], "--source", "notes")

    compare("ask, {} new sources of 500 words", 4, prepare)


def tools():
    def prepare(size):
        body = 'def tool_{}(port: str) -> str:\n    """{}"""\n    return port\n'
        save("own.py", "".join(body.format(n, text) for n, text in enumerate(paragraphs(size))))
        configure('functions = "own.py"')
        return lambda: sayonce("tools", "list")

    compare("tools list, {} functions", 30, prepare)


def edited_articles(number):
    """Each has 2,500 words, and a person has changed a word in every fifth paragraph."""
    jobs = Jobs.open(load_settings())
    for serial in range(number):
        same = {"date": datetime.date.today(), "status": "finished", "seed": 0, "settings": {}}
        brief = Brief(topic="Compost")
        job = Job(id=str(serial), created=serial, title="", slug="", brief=brief, **same)
        with jobs.database.session() as session:
            session.add(JobRow(**job.model_dump(mode="json", exclude={"folder", "verdict"})))
        draft = paragraphs(50)
        edited = [text.replace(" ", " fresh ", n % 5 == 0) for n, text in enumerate(draft)]
        for after, texts in enumerate([edited, draft]):
            files = {POST: "\n\n".join(["## Bins", *texts]).encode()}
            Revisions(jobs.database, job.id).add(POST, files, "person", after)


def learn():
    for command in ("lessons", "export"):

        def prepare(size, command=command):
            edited_articles(size)
            return lambda: sayonce("learn", command)

        compare(f"learn {command}, {{}} edited articles", 10, prepare)


def photograph(megapixels):
    side = round(1000 * megapixels**0.5)
    noise = Image.frombytes("RGB", (40, 40), CHANCE.randbytes(4800))
    noise.resize((side, side)).save(file := Path(f"{next(SERIAL)}.jpg"))
    return file


def pictures():
    from tiny_pipeline import tiny_pipeline

    def describing(files):
        return lambda: sayonce("alt", *map(str, files))

    def resizing(size):
        content = photograph(size).read_bytes()
        return lambda: sized_copies({"photo.jpg": content})

    async def paint(number):
        async with painting_studio(settings) as studio:
            for seed in range(number):
                await studio.paint(Order(prompt="A worm bin", seed=seed))

    async def in_one_studio():
        async with painting_studio(settings):
            for row in [
                ("alt, {} picture", 1, lambda n: describing([photograph(1) for _ in range(n)])),
                ("alt, a picture of {} megapixels", 6, lambda n: describing([photograph(n)])),
                ("Paint and describe {} picture", 1, lambda n: lambda: asyncio.run(paint(n))),
            ]:
                await asyncio.to_thread(compare, *row)

    compare("Copies for the web, {} megapixels", 6, resizing)
    tiny_pipeline().save_pretrained(model := Path("tiny").absolute())
    settings = load_settings(image_model=str(model), image_steps=1)
    asyncio.run(in_one_studio())


def main():
    parts = {part.__name__: part for part in (sources, ask, tools, learn, pictures)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help="All by default.")
    chosen = parser.parse_args().parts
    with tempfile.TemporaryDirectory() as work, chdir(work), ScriptedServer() as server:
        templates = str(mark_prompts(Path(work, "templates")))
        os.environ.update(
            OPENAI_BASE_URL=server.url, SAYONCE_MODEL="scripted", SAYONCE_TEMPLATES=templates
        )
        play(server, ["The sources say so."])
        server.on("unmarked", "NONE")
        print(f"{'':<44}{'Usual':>9}{'Tenfold':>9}{'Ratio':>7}")
        for name in chosen:
            parts[name]()


if __name__ == "__main__":
    main()

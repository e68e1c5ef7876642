"""The whole `write` command against two baselines, at a hosted model's pace (see pace.py).

    uv run --group benchmarks benchmarks/speed.py WORK [--runs N] [--embedded]

Each figure is the median of the runs, which differ in seed and topic. Settings are the defaults,
and the home holds an earlier article. `--embedded` adds the real model, and about ten minutes.
"""

import argparse
import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile
from pathlib import Path
from statistics import median

import openai

from commands import timings_with_many_articles
from corpora import corpus
from crowd import crowd
from pace import FIRST_TOKEN_SECONDS, TOKENS_A_WORD, paced_server, prompt_of
from sayonce.domain.plan import body_words, frame_words
from sayonce.planning.outlines import section_count
from sayonce.store.jobs import Jobs
from sayonce.text.document import Document
from sequence import write_in_sequence
from served import environment

WORDS = 2500
TOPICS = ("Keeping bees on a roof", "Buying a used piano", "Learning to sail", "Caring for leather")
SOURCED_TOPIC = "When to choose SQLite, and why you can trust it"
EMBEDDED_BRIEF = Path(__file__).parent / "briefs" / "half-marathon.yaml"


def baseline_seconds(parts: list[int]) -> float:
    """One request after another, each for so many words. No start-up is counted."""
    with paced_server() as model, openai.OpenAI(base_url=model.url, api_key="none") as client:
        started = time.monotonic()
        for words in parts:
            task = {"role": "user", "content": f"Write about {words} words."}
            client.chat.completions.create(model="scripted", messages=[task])
        return time.monotonic() - started


def plan_and_sections() -> list[int]:
    """The plan is no more than a list of headings."""
    count, frame = section_count(WORDS), frame_words(WORDS)
    return [6 * count, frame, *[body_words(WORDS) // count] * count, frame]


def run_write(folder: Path, env: dict[str, str], *arguments: object) -> dict:
    """Its record, and the `seconds` from the process's start to its end."""
    command = [sys.executable, "-m", "sayonce", "write", "--json", *map(str, arguments)]
    started = time.monotonic()
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) | {"seconds": time.monotonic() - started}


def paced_write(seed: int, *flags: object, sources: list[Path] | None = None) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name, paced_server() as model:
        folder, topic = Path(name), SOURCED_TOPIC if sources else TOPICS[seed % len(TOPICS)]
        env = environment(folder, model, SAYONCE_EFFORT="")
        run_write(folder, env, "Knitting", "--words", 300, "--plan-only")
        model.requests.clear()
        for source in sources or ():  # changed, so that no earlier reading of it is in the cache
            (folder / "sources").mkdir(exist_ok=True)
            marked = source.read_bytes() + f"<!-- {name} -->".encode()
            (folder / "sources" / source.name).write_bytes(marked)
        flags += ("--source", "sources") * bool(sources)
        record = run_write(folder, env, topic, "--seed", seed, *flags)
    sent = sum(len(prompt_of(asked).split()) for asked in model.requests)
    output = sum(asked.output_tokens for asked in model.requests)
    return {
        "seconds": record["seconds"],
        "words": record["words"],
        "input": sent * TOKENS_A_WORD,
        "output": output / (record["words"] * TOKENS_A_WORD),
        "shared": shared_words(model.requests, lead=0) / sent,
        "cacheable": shared_words(model.requests, lead=FIRST_TOKEN_SECONDS) / sent,
    }


def shared_words(requests: list, lead: float) -> int:
    """Those in a prefix of a request that was sent over `lead` seconds before their own."""
    prompts = [(asked, prompt_of(asked).split()) for asked in requests]

    def common(one: list[str], other: list[str]) -> int:
        return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))

    return sum(
        max((common(own, its) for e, its in prompts if e.sent + lead < asked.sent), default=0)
        for asked, own in prompts
    )


def medians(runs: int, *flags: object, **options: list[Path]) -> dict[str, float]:
    found = [paced_write(seed, *flags, **options) for seed in range(1, runs + 1)]
    return {name: median(run[name] for run in found) for name in found[0]}


def embedded(work: Path) -> tuple[dict, float, int]:
    """Our record; and the seconds and words of its plan's sections, written in turn."""
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir(parents=True)
    env = os.environ | {"SAYONCE_HOME": str(work / "home")}
    record = run_write(work, env, "--brief", EMBEDDED_BRIEF.resolve(), "--seed", 1)
    jobs, started = {"article": Jobs(work / "home").get(record["id"])}, time.monotonic()
    text = asyncio.run(write_in_sequence(work, jobs, to_length=True))["article"]
    return record, time.monotonic() - started, Document.parse(text).words


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--embedded", action="store_true")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every start would compile the source
    sources = sorted(corpus(options.work.resolve(), "sqlite").iterdir())[:20]
    met = []

    def row(name: str, figure: str, target: str = "", holds: bool = True) -> None:
        met.append(holds)
        print(f"| {name} | {figure} | {target}{'' if holds else ' (missed)'} |", flush=True)

    def faster(name: str, run: dict[str, float], least: float) -> None:
        times = sequence / run["seconds"]
        figure = f"{run['seconds']:.1f} s, {times:.2f} times as fast ({run['words']:,.0f} words)"
        row(name, figure, f"{least:g} times", times >= least)

    with ThreadPoolExecutor() as pool:  # the baselines only wait, and so take no CPU from ours
        baselines = pool.map(baseline_seconds, ([WORDS], plan_and_sections()))
        usual = medians(options.runs)
        one_call, sequence = baselines
    print(f"On {os.cpu_count()} cores\n\n| | Measured | Target |\n|---|---|---|")
    row("The whole article in one call", f"{one_call:.1f} s")
    row("A plan, then the sections in sequence", f"{sequence:.1f} s")
    faster("2,500 words", usual, 2.5)
    faster("At `--effort quick`", medians(options.runs, "--effort", "quick"), 3)
    faster("From 20 new sources", medians(options.runs, sources=sources), 2)
    long = medians(options.runs, "--words", 4 * WORDS)
    growth = long["seconds"] / usual["seconds"]
    figure = f"{long['seconds']:.1f} s, {growth:.2f} times as long ({long['words']:,.0f} words)"
    row("10,000 words", figure, "1.5 times", growth <= 1.5)
    row("Output tokens", f"{usual['output']:.2f} times the article's", "2", usual["output"] <= 2)
    figure = f"{usual['shared']:.0%} of {usual['input']:,.0f}"
    row("Input tokens in a prefix sent earlier", figure, "70%", usual["shared"] >= 0.7)
    row("In a prefix whose reply had begun", f"{usual['cacheable']:.0%}")
    load = crowd(20)
    growth = load["many_seconds"] / load["one_seconds"]
    figure = f"{load['many_seconds']:.1f} s, {growth:.2f} times one's {load['one_seconds']:.1f} s"
    row("20 at once through the service", figure, "4 times", growth <= 4)
    for command, timing in timings_with_many_articles().items():
        seconds = timing.seconds
        row(f"`{command}` with 10,000 articles", f"{seconds:.2f} s", "0.5 s", seconds <= 0.5)
    if options.embedded:
        record, seconds, words = embedded(options.work.resolve() / "embedded")
        figure = f"{record['seconds']:.0f} s ({record['words']:,} words)"
        row("The embedded model", figure, "240 s", record["seconds"] <= 240)
        row("Its sections in sequence, given the plan", f"{seconds:.0f} s ({words:,} words)")
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())

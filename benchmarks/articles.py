"""Repetition, length and coverage of whole articles on the real model.

    uv run --group benchmarks benchmarks/articles.py WORK [BRIEF ...] [--ablate NAME ...]

Articles and the journal stay in WORK, so a second run pays only for requests that changed.
"""

import argparse
import asyncio
import shutil
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from sayonce.cli.briefs import load_brief
from sayonce.planning.planner import BREADTH, Breadth
from sayonce.run import run_job
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.workspace import create_job
from sequence import write_in_sequence
from yardstick import measure, uncovered

BRIEFS = sorted((Path(__file__).parent / "briefs").glob("*.yaml"))
NO_SEARCH = Breadth(samples=1, width=1, votes=1, point_samples=1)
SEED = 1
BASELINE_WORDS = 2500  # past this, the plan and the earlier text overflow the context


def write(work, file, variant, journal, **changes):
    """A new job, on the named journal."""
    settings = Settings(home=work / "home", out=work / variant / file.stem, **changes)
    shutil.rmtree(settings.out, ignore_errors=True)
    jobs = Jobs(settings.home)
    job_id = create_job(jobs, load_brief(file), settings, SEED).id
    with patch.object(jobs, "journal", return_value=jobs.journal(journal)):
        record = asyncio.run(run_job(jobs, job_id, settings))
    print(f"{variant} {file.stem}: {record.status}, {record.total.seconds:.0f} s", flush=True)
    return jobs.get(job_id)


def report(title, results):
    print(
        f"\n{title}\n\n| Brief | Asked | Words | Restated | `must_cover` |\n|---|---|---|---|---|"
    )
    shares = []
    for name, (brief, markdown) in results.items():
        found, wanted = measure(markdown), brief.must_cover
        shares.append(found.share)
        print(
            f"| {name} | {brief.words:,} | {found.words:,} ({found.words / brief.words - 1:+.0%}) "
            f"| {found.share:.1%} ({len(found.restated)} of {found.sentences}) "
            f"| {len(wanted) - len(uncovered(wanted, markdown))} of {len(wanted)} |"
        )
    print(f"\nMean {mean(shares):.1%}, worst {max(shares):.1%}", flush=True)


def written(jobs):
    return {
        name: (job.brief, (job.folder / "index.md").read_text("utf-8"))
        for name, job in jobs.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("briefs", type=Path, nargs="*", default=BRIEFS)
    parser.add_argument("--ablate", nargs="*", default=[], help="briefs to write without search")
    parser.add_argument("--no-baseline", action="store_true")
    options = parser.parse_args()
    work, files = options.work.resolve(), options.briefs

    jobs = {file.stem: write(work, file, "sayonce", file.stem) for file in files}
    report("sayonce", written(jobs))
    unedited = {f.stem: write(work, f, "no-edit", f.stem, edit_rounds=0) for f in files}
    report("No edit passes", written(unedited))
    if not options.no_baseline:
        fitting = {name: job for name, job in jobs.items() if job.brief.words <= BASELINE_WORDS}
        texts = asyncio.run(write_in_sequence(work, fitting))
        report("In sequence", {name: (job.brief, texts[name]) for name, job in fitting.items()})
    if ablated := [file for file in files if file.stem in options.ablate]:
        with patch.dict(BREADTH, standard=NO_SEARCH):
            plain = {f.stem: write(work, f, "no-search", f"{f.stem}-no-search") for f in ablated}
        report("No tree search", written(plain))


if __name__ == "__main__":
    main()

"""`sayonce edit` on other models' drafts, and the time of the whole `sayonce check` command.

uv run --group benchmarks benchmarks/drafts.py WORK DRAFT.md ...
"""

import os
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from statistics import median

from yardstick import measure


def sayonce(work, *arguments):
    command = [sys.executable, "-m", "sayonce", *arguments]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"SAYONCE_HOME": work})
    if done.returncode > 1:
        sys.exit(done.stderr.decode())


def report_edits(work, drafts):
    print("| Draft | Words | Restated | After | Other words kept | Headings kept |")
    print("|---|---|---|---|---|---|")
    for draft in drafts:
        edited = work / draft.name
        sayonce(work, "edit", draft, "--output", edited, "--force")
        before, after = (measure(file.read_text("utf-8")) for file in (draft, edited))
        kept = words_besides_repeats(after) / words_besides_repeats(before)
        print(
            f"| {draft.stem} | {before.words:,} | {before.share:.1%} | {after.share:.1%} "
            f"({len(after.restated)} of {after.sentences}) | {kept:.0%} "
            f"| {'all' if after.headings == before.headings else 'NOT ALL'} |",
            flush=True,
        )


def words_besides_repeats(found):
    return found.words - sum(len(sentence.split()) for sentence in found.restated)


def post_of(words, drafts):
    """The drafts end to end. Lines that come round again are altered, so no cache knows them."""
    lines = [line for draft in drafts for line in draft.read_text("utf-8").splitlines()]
    post = []
    for number, line in enumerate(cycle(lines)):
        post.append(line.replace(" the ", " one ") if number >= len(lines) else line)
        if (words := words - len(line.split())) <= 0:
            break
    return "\n".join(post)


def report_checks(work, drafts):
    for words in (3000, 30_000):
        (post := work / f"check-{words}.md").write_text(post_of(words, drafts), "utf-8")
        seconds = []
        for _ in range(3):
            started = time.perf_counter()
            sayonce(work, "check", post)
            seconds.append(time.perf_counter() - started)
        print(f"check, {words:,} words: {median(seconds):.1f} s (median of 3)", flush=True)


if __name__ == "__main__":
    work, *drafts = map(Path, sys.argv[1:])
    work.mkdir(parents=True, exist_ok=True)
    report_checks(work, drafts)
    report_edits(work, drafts)
